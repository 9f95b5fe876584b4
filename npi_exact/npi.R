# npi-exact for R. Sourcing this file defines `npi`, which holds the package's functions.
#
# It passes on what reticulate alone would lose before Python sees it: a logical NA, the order of
# a factor's levels, the names of a matrix, that a vector of length one is a vector, and what
# classes such as haven's, integer64 and Period mean.

npi <- local({
  module <- reticulate::import("npi_exact")
  is_plain_list <- function(x) is.list(x) && !is.data.frame(x)
  has_any <- function(x, ...) any(c(...) %in% names(attributes(x)))

  # reticulate turns a logical NA into TRUE or FALSE, but keeps a missing text.
  logical_na_kept <- function(x) {
    if (is.logical(x) && anyNA(x)) x[] <- ifelse(x, "True", "False")
    x
  }

  # Whether a vector's attributes change what its values mean, in a way that reticulate ignores.
  is_coded <- function(x) {
    is_known <- inherits(x, c("factor", "Date", "POSIXt", "difftime", "AsIs"))
    has_format <- has_any(x, "labels", "format.stata", "format.sas")
    is.atomic(x) && is.null(dim(x)) && !is_known && (is.object(x) || has_format)
  }
  is_labelled <- function(x) is_coded(x) && has_any(x, "labels", "na_values", "na_range")

  bare <- function(x) {
    values <- `attributes<-`(x, NULL)
    # Python finds the missing values of these two, even if their packages are not loaded.
    if (!inherits(x, c("integer64", "haven_labelled_spss"))) values[is.na(x)] <- NA
    logical_na_kept(values)
  }

  cells_of <- function(x) {
    values <- bare(x)
    reticulate::import("npi_exact.data.formats.statistical", convert = FALSE)$r_cells(
      if (is.character(values)) as.list(values) else as.array(values),
      function(name) as.list(as.vector(attr(x, as.character(name), exact = TRUE))),
      as.list(names(attr(x, "labels", exact = TRUE)))
    )
  }

  as_pandas <- function(x) {
    coded <- Filter(is_coded, as.list(x))
    x[] <- lapply(x, function(v) if (is_coded(v)) bare(v) else logical_na_kept(v))
    frame <- reticulate::r_to_py(x)
    cells <- function(name) if (!is.null(column <- coded[[as.character(name)]])) cells_of(column)
    if (length(coded)) frame$attrs <- list(npi_exact.cells = cells)
    frame
  }

  # A criterion or a rule for thresholds gets numeric vectors, and keeps its name in reports.
  of_counts <- function(f, typed) {
    force(f)
    on_lists <- function(correct, size) {
      answer <- f(as.numeric(unlist(correct)), as.numeric(unlist(size)))
      if (is.logical(answer) && anyNA(answer)) "NA" else unname(answer)
    }
    `attr<-`(on_lists, "py_function_name", if (is.name(typed)) as.character(typed) else "function")
  }

  prepared <- function(x) {
    if (inherits(x, "python.builtin.object")) return(x)
    if (is.data.frame(x)) return(as_pandas(as.data.frame(x)))
    if (is.list(x)) return(lapply(x, prepared))
    if (is.ordered(x) || is_labelled(x)) {
      return(reticulate::py_get_item(as_pandas(list2DF(list(x = x))), "x"))
    }
    if (is_coded(x)) {
      cells <- reticulate::import_builtins(convert = FALSE)$list(cells_of(x))
      return(if (length(x) == 1) reticulate::py_get_item(cells, 0L) else cells)
    }
    if (is.integer(x) && anyNA(x)) storage.mode(x) <- "double"
    logical_na_kept(x)
  }

  rows_of <- function(x) {
    rows <- lapply(seq_len(nrow(x)), function(i) stats::setNames(x[i, ], colnames(x)))
    stats::setNames(rows, rownames(x))
  }

  # One test's results, as a list with an item for each group.
  by_group <- function(x) {
    if (is.matrix(x)) {
      if (is.null(rownames(x)) == is.null(colnames(x))) {
        stop("name either the rows or the columns of a matrix, whichever are the groups",
             call. = FALSE)
      }
      x <- rows_of(if (is.null(rownames(x))) t(x) else x)
    }
    if (!is_plain_list(x)) return(x)
    stays_whole <- function(v) is.list(v) || is.ordered(v) || is_labelled(v)
    is_scalar <- lengths(x) == 1 & !vapply(x, stays_whole, TRUE)
    replace(x, is_scalar, lapply(x[is_scalar], function(value) list(unname(value))))
  }

  as_results <- function(x) {
    is_vector <- function(item) is.atomic(item) && length(dim(item)) < 2
    is_split <- is_plain_list(x) && length(x) > 1 && all(vapply(x, is_vector, TRUE))
    if (is_split || is.matrix(x)) x <- list(test = x)
    if (is_plain_list(x)) lapply(x, by_group) else x
  }

  as_frequencies <- function(x) {
    if (is.matrix(x)) x <- list(test = x)
    lapply(x, function(counts) if (is.matrix(counts)) lapply(rows_of(counts), as.list) else counts)
  }

  as_source <- function(x) if (is.matrix(x)) as.data.frame(x) else x

  wrapped <- function(name) {
    f <- module[[name]]
    if (!inherits(f, "python.builtin.function")) return(f)
    parameters <- names(formals(f))
    shaped <- switch(name, read = as_source, from_frequencies = as_frequencies,
                     if (parameters[1] == "data" && "groups" %in% parameters) as_results else identity)
    function(...) {
      arguments <- list(...)
      given <- if (is.null(names(arguments))) character(length(arguments)) else names(arguments)
      first <- utils::head(which(given %in% c(parameters[1], "")), 1)
      arguments[first] <- lapply(arguments[first], shaped)
      typed <- as.list(substitute(list(...)))[-1]
      is_own <- function(x) is.function(x) && !inherits(x, "python.builtin.object")
      own <- which(given %in% c("criterion", "thresholds") & vapply(arguments, is_own, TRUE))
      arguments[own] <- lapply(own, function(i) of_counts(arguments[[i]], typed[[i]]))
      do.call(function(...) f(...), lapply(arguments, prepared))
    }
  }

  float <- reticulate::import_builtins()$float
  .S3method("as.double", "python.builtin.object", function(x, ...) float(x))
  .S3method("as.double", "npi_exact.core.bounds.Bounds", function(x, ...) {
    c(float(x$lower), float(x$upper))
  })

  # reticulate cannot convert the text columns of pandas 3, or an integer past 32 bits.
  columns_of <- reticulate::py_eval(paste(
    "lambda result: {column.name: [float(cell) if type(cell) is int else cell for cell in column]",
    "for column in result.to_frame('polars')}"
  ))
  .S3method("as.data.frame", "npi_exact.analyses.result.Result", function(x, ...) {
    filled <- function(column) unlist(lapply(column, function(cell) if (is.null(cell)) NA else cell))
    list2DF(lapply(columns_of(x), filled))
  })

  public <- c(module$`__all__`, "datasets", "events", "floats")
  functions <- new.env()
  # Each name loads on first use, as some need slow libraries.
  lapply(public, function(name) delayedAssign(name, wrapped(name), assign.env = functions))
  functions
})
