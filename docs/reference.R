# Some quantities of NPI in R, tested against reference.csv. Exits with 1 on a wrong value.

by_group <- function(row, name) unlist(Filter(Negate(is.na), row[paste0(name, "_", 1:3)]))
results <- function(row) lapply(strsplit(by_group(row, "data"), " "), as.numeric)
required <- function(row) ceiling(by_group(row, "proportion") * by_group(row, "m"))

# The logarithm of Equation (3). Probabilities near 1 then still differ.
log_at_least <- function(v, n, m, k) {
  if (k <= 0 || k > n) return(log(k > n))
  phyper(v - 1, m, n, v + k - 1, lower.tail = FALSE, log.p = TRUE)
}

# Each group's k. A middle group has a threshold at both ends, and so one whole interval less.
intervals <- function(correct, upper) {
  middle <- !seq_along(correct) %in% c(1, length(correct))
  if (upper) correct + 1 else pmax(correct - middle, 0)
}

# The logarithm of the joint bound, as a function of the correct counts.
log_bound <- function(row, upper) {
  v <- required(row); n <- by_group(row, "n"); m <- by_group(row, "m")
  function(correct) sum(mapply(log_at_least, v, n, m, intervals(correct, upper)))
}

# Try every threshold, and write the best into the row.
search <- function(row) {
  data <- results(row)
  places <- c(-Inf, sort(unique(unlist(data))))
  cuts <- Filter(Negate(is.unsorted), asplit(expand.grid(rep(list(places), length(data) - 1)), 1))
  counts <- lapply(cuts, function(cut) {
    mapply(function(x, low, high) sum(low < x & x <= high), data, c(-Inf, cut), c(cut, Inf))
  })
  scores <- sapply(counts, log_bound(row, upper = FALSE))
  best <- which.max(scores)
  row[paste0("correct_", seq_along(data))] <- as.list(counts[[best]])
  row[paste0("threshold_", seq_along(cuts[[best]]))] <- as.list(cuts[[best]])
  row$value <- exp(scores[best])
  row
}

auc <- function(row, upper) {
  data <- results(row)
  n <- lengths(data)
  pairs <- sum(outer(data[[1]], data[[2]], if (upper) "<=" else "<"))
  (pairs + upper * (sum(n) + 1)) / prod(n + 1)
}

# The ways to spread i future observations over k intervals.
ways <- function(k, i) ifelse(i < 0, 0, choose(k - 1 + i, i))

# The chance of each pair (i, j): the successes of the test and of its rival in group g.
independent <- function(row, g, m, upper) {
  successes <- function(test, upper) {
    n <- by_group(row, paste0(test, "n"))[g]
    k <- intervals(by_group(row, paste0(test, "correct")), upper)[g]
    ways(k, 0:m) * ways(n + 1 - k, m:0) / choose(n + m, m)
  }
  outer(successes("", upper), successes("rival_", !upper))
}

# Likewise, for the successes that only the test has, and only its rival.
paired <- function(row, g, m, upper) {
  n <- by_group(row, "n")[g]
  a <- by_group(row, "only_first")[g] + upper
  b <- by_group(row, "only_second")[g] + !upper
  orderings <- function(i, j) ways(a, i) * ways(b, j) * ways(n + 1 - a - b, m - i - j)
  outer(0:m, 0:m, orderings) / choose(n + m, m)
}

total <- function(row, upper, pairs) {
  lead <- 0; chance <- 1
  for (g in seq_along(by_group(row, "m"))) {
    m <- by_group(row, "m")[g]
    by_difference <- tapply(pairs(row, g, m, upper), outer(0:m, 0:m, "-"), sum)
    lead <- outer(lead, by_group(row, "weight")[g] * (-m:m), "+")
    chance <- outer(chance, by_difference)
  }
  lead <- round(lead, 9)
  sum(chance[lead > 0 | (lead == 0 & row$or_equal)])
}

fill_in <- function(row) {
  if (row$quantity == "best_lower") return(search(row))
  upper <- endsWith(row$quantity, "upper")
  row$value <- switch(sub("_?(lower|upper)$", "", row$quantity),
    at_least = exp(log_at_least(row$v, row$n_1, row$m_1, row$k)),
    auc = auc(row, upper),
    independent_total = total(row, upper, independent),
    paired_total = total(row, upper, paired),
    exp(log_bound(row, upper)(by_group(row, "correct")))
  )
  row
}

texts <- c(data_1 = "character", data_2 = "character", data_3 = "character")
table <- read.csv("reference.csv", colClasses = texts, na.strings = "")
table <- table[grepl("^(at_least|best_lower|(auc_|.*_total_)?(lower|upper))$", table$quantity), ]
table <- do.call(rbind, lapply(split(table, seq_len(nrow(table))), fill_in))
write.csv(table, "mine.csv", row.names = FALSE)

right <- abs(table$value - table$decimal) <= 1e-9 * table$decimal + 1e-300
wrong <- sum(!right | is.na(right))
cat(wrong, "of", nrow(table), "values are wrong\n")
quit(status = as.integer(wrong > 0))
