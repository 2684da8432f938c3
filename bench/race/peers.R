# The R peers. race.py starts this program and speaks to it as workers.py describes.
suppressMessages(library(Matrix))
threads <- as.integer(Sys.getenv("OMP_NUM_THREADS"))

# Reads the format of exchange.py into R's own column-major types. R has no float32.
load <- function(folder) {
  read <- function(name, what, size) {
    path <- file.path(folder, name)
    readBin(path, what, file.size(path) / size, size)
  }
  shape <- scan(file.path(folder, "shape"), integer(), quiet = TRUE)
  values <- read("values", "double", 8)
  transposed <- if (file.exists(file.path(folder, "indptr"))) {
    new("dgCMatrix", i = read("indices", "integer", 4), p = read("indptr", "integer", 4), x = values, Dim = shape[2:1])
  } else {
    matrix(values, shape[2], shape[1])
  }
  if (shape[4] == 1) transposed else t(transposed)
}

solve <- function(a, r) {
  switch(r$who,
    RSpectra = RSpectra::svds(a, r$k, opts = list(tol = r$setting, center = r$task == "pca")),
    irlba = irlba::irlba(a, r$k,
      work = max(2 * r$k, r$k + 7), tol = r$setting, svtol = Inf,
      center = if (r$task == "pca") colMeans(a)
    ),
    RcppML = RcppML::nmf(a, r$k, tol = 0, maxit = r$setting, verbose = FALSE, seed = 1, mask_zeros = r$task == "masked")
  )
}

# Returns the transposes of the left and the right of an answer.
sides <- function(fit) {
  if (is.null(fit$h)) list(t(fit$u) * fit$d, t(fit$v)) else list(t(fit$w) * fit$d, fit$h)
}

runs <- function(n, size) split(seq_len(n), (seq_len(n) - 1) %/% size)

loaded <- ""
cached <- function(folder) {
  if (folder != loaded) {
    a <<- load(folder)
    loaded <<- folder
  }
  a
}

# Returns what is timed, which gives a list of results, and what makes an answer of each.
job <- function(r) {
  # With a mask, RcppML calls R from its threads, and so crashes on more than one.
  RcppML::setRcppMLthreads(if (r$many > 0 || r$task == "masked") 1 else threads)
  if (r$task == "project-nmf") {
    x <- t(cached(file.path(r$path, "matrix"))) # RcppML has a sample in each column
    h <- load(file.path(r$path, "features"))
    batches <- lapply(runs(ncol(x), if (r$batch > 0) r$batch else ncol(x)), function(j) x[, j, drop = FALSE])
    # RcppML::project fails on a dense matrix in today's R, so this calls what it would. It halves the squared error.
    project <- if (is.matrix(x)) RcppML:::Rcpp_projectW_dense else RcppML:::Rcpp_projectW_sparse
    return(list(run = function() lapply(batches, project, h, TRUE, r$l1 / 2, threads, FALSE), answer = list))
  }
  a <- cached(r$path)
  if (r$many == 0) {
    return(list(run = function() list(solve(a, r)), answer = sides))
  }
  parts <- lapply(runs(nrow(a), nrow(a) / r$many), function(i) a[i, ])
  list(run = function() parallel::mclapply(parts, solve, r, mc.cores = threads), answer = sides)
}

serve <- function(r) {
  loadNamespace(r$who)
  work <- job(r)
  cat(sprintf("%s %s\n", r$who, packageVersion(r$who)))
  flush(stdout())
  set.seed(1)
  start <- Sys.time()
  results <- work$run()
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  if (r$keep == 1) {
    answers <- lapply(results, work$answer)
    for (side in seq_along(answers[[1]])) {
      writeBin(unlist(lapply(answers, `[[`, side), use.names = FALSE), file.path(r$out, c("left", "right")[side]))
    }
  }
  cat(seconds, "\n")
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  r <- type.convert(as.list(strsplit(line, "\t")[[1]]), as.is = TRUE)
  names(r) <- c("who", "task", "path", "out", "k", "setting", "keep", "many", "batch", "l1", "l2")
  tryCatch(suppressWarnings(serve(r)), error = function(e) cat("error:", gsub("\\s+", " ", conditionMessage(e)), "\n"))
  flush(stdout())
}
