import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default typescript.config(
  { ignores: ['build', 'dist', 'target', 'index.d.ts', '.*/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['**/*.{ts,mts,cts}'],
    extends: [typescript.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] },
  },
  // Each folder of lib/ imports only from those before it.
  ...['lifetime', 'memory', 'api', 'source', 'expressions', 'compute', 'ops', 'diagnostics'].map((folder, index, folders) => ({
    files: [`lib/${folder}/**`],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [...[...folders.slice(index + 1), 'compat'].map((later) => `../${later}/*`), '../index.js'] },
      ],
    },
  })),
);
