import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const FOLDERS = 'runtime errors expressions addon lifetime memory api source compute ops diagnostics'.split(' ');

export default typescript.config(
  { ignores: ['build', 'dist', 'target', 'index.d.ts', '.*/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['**/*.{ts,mts,cts}'],
    extends: [typescript.configs.recommended],
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'no-restricted-syntax': [
        'error',
        {
          selector: 'VariableDeclarator[id.type="ArrayPattern"][init.type="ArrayExpression"]',
          message: 'Give each its own declaration.',
        },
      ],
    },
  },
  // Each folder of lib/ imports only from those before it, and never from an entry point. The adapter in
  // lib/compat stands on the public API, and so comes after that.
  ...FOLDERS.flatMap((folder, index) =>
    [1, 2].map((depth) => ({
      files: [`lib/${folder}${'/*'.repeat(depth)}`],
      rules: {
        'no-restricted-imports': [
          'error',
          { patterns: [{ regex: `^(\\.\\./){${depth}}(?!(${FOLDERS.slice(0, index).join('|')})/)` }] },
        ],
      },
    })),
  ),
);
