// What the solvers look like to a program.

import type { DeviceArray } from '../arrays/device-array.js';

/** The options of `solve`. */
export interface SolveOptions {
  /** Reads only this triangle of `a`, and factors nothing. */
  triangular?: 'lower' | 'upper';
}

/** The options of `eigh` and `svd`. */
export interface DecompositionOptions {
  /** Whether to give the vectors as well as the values. The default is true. */
  vectors?: boolean;
}

/** The options of `lstsq`. */
export interface LstsqOptions {
  /** A singular value counts as 0 if it is at most this fraction of the greatest. */
  rcond?: number;
}

type Solvable = Float32Array | Float64Array;

/** Properties that are there unless `vectors` is false. */
type UnlessLeftOut<Wanted extends boolean, Properties> = [Wanted] extends [true]
  ? Properties
  : [Wanted] extends [false]
    ? unknown
    : Partial<Properties>;

/** Dense linear algebra. The axes before the last two are batches. */
export interface LinearAlgebra {
  /** The `x` with `a @ x = b`. A `b` of one axis is a vector. If `a` is singular, reading the result throws. */
  solve<T extends Solvable>(a: DeviceArray<T>, b: DeviceArray<NoInfer<T>>, options?: SolveOptions): DeviceArray<T>;
  /** The inverse. If `a` is singular, reading the result throws. */
  inv<T extends Solvable>(a: DeviceArray<T>): DeviceArray<T>;
  /** The determinant of each matrix. */
  det<T extends Solvable>(a: DeviceArray<T>): DeviceArray<T>;
  /** The sign of each determinant and the natural logarithm of its size, which does not overflow. */
  slogdet<T extends Solvable>(a: DeviceArray<T>): { sign: DeviceArray<T>; logAbsDet: DeviceArray<T> };
  /** The lower factor, from the lower triangle. If `a` is not positive definite, reading the result throws. */
  cholesky<T extends Solvable>(a: DeviceArray<T>): DeviceArray<T>;
  /** The reduced QR factorization. */
  qr<T extends Solvable>(a: DeviceArray<T>): { q: DeviceArray<T>; r: DeviceArray<T> };
  /** The ascending eigenvalues of a symmetric matrix, from its lower triangle, and the eigenvectors as columns. */
  eigh<T extends Solvable, Wanted extends boolean = true>(
    a: DeviceArray<T>,
    options?: { vectors?: Wanted },
  ): Promise<{ values: DeviceArray<T> } & UnlessLeftOut<Wanted, { vectors: DeviceArray<T> }>>;
  /** The reduced singular value decomposition, with the values descending. */
  svd<T extends Solvable, Wanted extends boolean = true>(
    a: DeviceArray<T>,
    options?: { vectors?: Wanted },
  ): Promise<{ s: DeviceArray<T> } & UnlessLeftOut<Wanted, { u: DeviceArray<T>; vh: DeviceArray<T> }>>;
  /** The least-squares solution of least norm, for one matrix, and that matrix's rank. */
  lstsq<T extends Solvable>(
    a: DeviceArray<T>,
    b: DeviceArray<NoInfer<T>>,
    options?: LstsqOptions,
  ): Promise<{ x: DeviceArray<T>; rank: number }>;
}
