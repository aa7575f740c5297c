/** The build gives the text of an expression for the one function that a file exports. */
declare module '*?text' {
  const text: string;
  export default text;
}

/** The build makes this a function that loads the module at its first call, since that would slow every import. */
declare module '*/libraries.js?lazy' {
  export default function libraries(): typeof import('./libraries.js');
}
