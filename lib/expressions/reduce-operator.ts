/** How two totals are joined. `combine` is an expression in terms of `a` and `b`, and `identity` is the total of nothing. */
export type Operator = 'sum' | 'min' | 'max' | { readonly combine: string; readonly identity: string };
