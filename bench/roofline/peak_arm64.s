//go:build !purego

#include "textflag.h"

#define ZERO(r) VEOR r.B16, r.B16, r.B16
#define FMA(r) VFMLA V20.D2, V20.D2, r.D2

// Twenty chains keep four units busy at a latency of up to five cycles.
#define EACH(op) \
	op(V0); op(V1); op(V2); op(V3); op(V4); op(V5); op(V6); op(V7); op(V8); op(V9); \
	op(V10); op(V11); op(V12); op(V13); op(V14); op(V15); op(V16); op(V17); op(V18); op(V19)

// func multiplyAddNEON(rounds int)
TEXT ·multiplyAddNEON(SB), NOSPLIT, $0-8
	MOVD rounds+0(FP), R0
	ZERO(V20)
	EACH(ZERO)

loop:
	EACH(FMA)
	SUBS $1, R0
	BGT  loop
	RET
