// The parser and the typing of expressions, without a device.

const { loadSource } = require('./source');

const names = 'typing parse code convert inputs result-type element-types emit host-values preamble refusals'.split(
  ' ',
);
const source = loadSource(...names.map((name) => `expressions/${name}`));

const elementOf = (Type) => source.ELEMENT_TYPES.find(({ name }) => name === Type.name);
const INDEX = { form: 'position', name: 'i', position: 'all' };

/** An input is a typed array or its class, which stand for a device array, or a number. `ask` stands for the compiler. */
function expression(
  text,
  inputs,
  { widest = 'double', preamble = '', ask = (questions) => questions.map(() => undefined) } = {},
) {
  const described = Object.entries(inputs).map(([name, it]) =>
    typeof it === 'number' || typeof it === 'bigint'
      ? { name, form: typeof it, rangeClass: source.rangeClassOf(it) }
      : { name, form: 'array', rank: 1, element: elementOf(typeof it === 'function' ? it : it.constructor) },
  );
  const surroundings = { preamble: source.scanPreamble(preamble), widest, ask, explain() {} };
  return new source.Expression({ name: 'expression', text }, [...described, INDEX], surroundings);
}

/** The statements that compute an expression for an array of `Type`, and the text of their `result`. */
function statementsFor(parsed, Type) {
  const element = elementOf(Type);
  const typed = parsed.type({ type: element.scalar, isStored: true }, (context, value) =>
    source.toElement(context, value, element),
  );
  const statements = new source.Statements();
  return Object.assign(statements, { result: statements.add(typed.result) });
}

module.exports = { ...source, elementOf, expression, statementsFor };
