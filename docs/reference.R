# Equation (3) and the joint bounds in R, tested against reference.csv.

at_least <- function(v, n, m, k) {
  if (k <= 0 || k > n) return(as.numeric(k > n))
  phyper(v - 1, m, n, v + k - 1, lower.tail = FALSE)
}

bound <- function(row, upper) {
  groups <- if (is.na(row$n_3)) 1:2 else 1:3
  prod(sapply(groups, function(g) {
    cell <- function(name) row[[paste0(name, "_", g)]]
    middle <- g > 1 && g < length(groups)
    v <- ceiling(cell("proportion") * cell("m"))
    at_least(v, cell("n"), cell("m"), cell("correct") + if (upper) 1 else -middle)
  }))
}

table <- read.csv("reference.csv")
table$value <- sapply(split(table, seq_len(nrow(table))), function(row) {
  switch(row$quantity,
    at_least = at_least(row$v, row$n_1, row$m_1, row$k),
    lower = bound(row, upper = FALSE),
    upper = bound(row, upper = TRUE),
    NA
  )
})

wrong <- abs(table$value - table$decimal) > 1e-9 * table$decimal + 1e-300
cat(sum(wrong, na.rm = TRUE), "of", sum(!is.na(wrong)), "values are wrong\n")
write.csv(table, "mine.csv", row.names = FALSE)
