/** The build turns a file of OpenCL C into a string. */
declare module '*.cl' {
  const source: string;
  export default source;
}
