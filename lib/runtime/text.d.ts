/** The build gives the text of an expression for the one function that a file exports. */
declare module '*?text' {
  const text: string;
  export default text;
}
