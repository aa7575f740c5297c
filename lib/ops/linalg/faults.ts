// The faults that the solvers' kernels report.

import type { Meanings } from '../../compute/arrays/faults.js';

/** Expressions take their codes from below this. Where two faults meet, the greater code is reported. */
const FIRST_CODE = 2 ** 30 + 64;

export const CODES = {
  NOT_CONVERGED: FIRST_CODE,
  SINGULAR: FIRST_CODE + 1,
  INDEFINITE: FIRST_CODE + 2,
  NOT_FINITE: FIRST_CODE + 3,
};

export const MEANINGS: Meanings = new Map([
  [CODES.NOT_CONVERGED, 'the iteration did not converge'],
  [CODES.SINGULAR, 'solve or inv met a zero pivot: the matrix is singular, so this result is not valid'],
  [CODES.INDEFINITE, 'cholesky met a matrix that is not positive definite, so this result is not valid'],
  [CODES.NOT_FINITE, 'the input holds a NaN or an infinity'],
]);
