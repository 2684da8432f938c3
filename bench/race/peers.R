# The R peers. race.py starts this program and speaks to it as workers.py describes.
suppressMessages(library(Matrix))
RcppML::setRcppMLthreads(as.integer(Sys.getenv("OMP_NUM_THREADS")))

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

solve <- function(peer, task, a, k, setting) {
  switch(peer,
    RSpectra = RSpectra::svds(a, k, opts = list(tol = setting, center = task == "pca")),
    irlba = irlba::irlba(a, k,
      work = max(2 * k, k + 7), tol = setting, svtol = Inf,
      center = if (task == "pca") colMeans(a)
    ),
    RcppML = RcppML::nmf(a, k, tol = 0, maxit = setting, verbose = FALSE, seed = 1)
  )
}

requests <- file("stdin", "r")
loaded <- ""
while (length(request <- readLines(requests, 1))) {
  field <- as.list(strsplit(request, "\t")[[1]])
  names(field) <- c("peer", "task", "path", "k", "setting", "out", "keep")
  if (field$path != loaded) {
    a <- load(field$path)
    loaded <- field$path
  }
  loadNamespace(field$peer)
  cat(sprintf("%s %s\n", field$peer, packageVersion(field$peer)))
  flush(stdout())
  tryCatch(
    {
      set.seed(1)
      start <- Sys.time()
      fit <- suppressWarnings(solve(field$peer, field$task, a, as.integer(field$k), as.numeric(field$setting)))
      seconds <- as.numeric(Sys.time() - start, units = "secs")
      if (field$keep == "1") {
        if (field$peer == "RcppML") fit <- list(u = fit$w, d = fit$d, v = t(fit$h))
        writeBin(as.vector(t(fit$u) * fit$d), file.path(field$out, "left"))
        writeBin(as.vector(t(fit$v)), file.path(field$out, "right"))
      }
      cat(seconds, "\n")
    },
    error = function(e) cat("error:", gsub("\\s+", " ", conditionMessage(e)), "\n")
  )
  flush(stdout())
}
