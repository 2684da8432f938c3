// Package accuracy is a gate for the numeric accuracy of low-rank solvers.
//
// [CheckSVD], [CheckPCA] and [CheckNMF] run any solver on a fixed gallery of
// matrices with known answers, and [Gate] does so for every solver of this
// module. A [Baseline] holds your own matrix to an earlier result. Each gives a
// [Report] of errors beside their budgets.
//
// A budget is an error bound times a margin, never an error that was once
// observed, so it holds on every processor. Errors are measured with gonum and
// plain loops, and share no arithmetic with the solvers.
package accuracy
