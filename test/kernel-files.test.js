// Kernel files as people save them, their headers, and what the compiler's log calls them.

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { assert, cl, device, itWith, opened, tempFolder, throwsCode } = require('./support');

/** Writes files into a folder whose name no driver's options could carry. Returns a function that gives their paths. */
function project(files) {
  // Windows allows no double quote in a name.
  const kernels = process.platform === 'win32' ? '(kernels)' : '"kernels"';
  const root = path.join(tempFolder(), `my ${kernels} it's ядра 核`);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
  return (name = '') => path.join(root, name);
}

const PUT = 'kernel void put(global int* out) { *out = VALUE; }';

function valueOf(gpu, { kernels }) {
  const out = gpu.zeros(Int32Array, 1);
  kernels.put({ global: 1 }, out);
  return out.readSync()[0];
}

describe('compileFile', () => {
  it(
    'builds the same from every encoding and line end',
    opened(async (gpu) => {
      const savers = [
        (text) => text,
        (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
        (text) => `${text.replaceAll('\n', '\r')}\x1a`,
        (text) => Buffer.from(text, 'latin1'),
        (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
        (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
      ];
      for (const save of savers) {
        const at = project({
          'main.cl': save(`// Größe ½\n#include "value.h"\n${PUT} // no line end`),
          'value.h': save('/* café */\n#define VALUE \\\n  42 // the end \\'),
        });
        assert.equal(valueOf(gpu, await gpu.compileFile(at('main.cl'))), 42);
      }
    }),
  );

  it(
    'finds headers beside each file and in includeDirs, once where they say so, and sees an edit',
    opened(async (gpu) => {
      const at = project({
        'main.cl': `#include "parts\\a.h" /* over\n two lines */\n#include <b.h>\n/*\n#include "gone.h"\n*/
          #ifdef HOST\n#include <stdio.h>\n#endif\n#define ITEM 1\n#include "item.h"\n#undef ITEM\n#define ITEM 2\n#include "item.h"
          #define VALUE (a() + b() + item1() + item2())\n${PUT}`,
        'parts/a.h': '#pragma once\n#include "near.h"\nint a(void) { return NEAR; }',
        'parts/near.h': '#ifndef NEAR\n#define NEAR 100\n#include "a.h"\n#include "near.h"\n#endif',
        'more/b.h': '#include "../parts/a.h"\nint b(void) { return 20; }',
        'item.h': '#if ITEM == 1\nint item1(void) { return 1; }\n#else\nint item2(void) { return 2; }\n#endif',
      });
      const [url, settings] = [pathToFileURL(at('main.cl')), { includeDirs: [pathToFileURL(at('more'))] }];
      const first = await gpu.compileFile(url, settings);
      assert.equal(valueOf(gpu, first), 123);
      assert.equal(gpu.compileFileSync(path.relative('.', at('main.cl')), settings), first);
      fs.writeFileSync(at('parts/near.h'), '#define NEAR 200');
      assert.equal(valueOf(gpu, await gpu.compileFile(url, settings)), 223);
      const source = `#include "near.h"\n#define VALUE NEAR\n${PUT}`;
      assert.equal(valueOf(gpu, await gpu.compile(source, { includeDirs: [at('parts')] })), 200);
    }),
  );

  it(
    'leaves a header that a macro names to the driver',
    opened((gpu) => {
      const folder = tempFolder();
      fs.writeFileSync(path.join(folder, 'main.cl'), `#include HEADER\n${PUT}`);
      for (const value of [1, 2]) {
        fs.writeFileSync(path.join(folder, 'value.h'), `#define VALUE ${value}\n`);
        const program = gpu.compileFileSync(path.join(folder, 'main.cl'), { defines: { HEADER: '"value.h"' } });
        assert.equal(valueOf(gpu, program), value);
      }
    }),
  );

  itWith(
    'warnings in the log of a good build',
    'gives warnings in its log',
    opened(async (gpu) => {
      const at = project({ 'main.cl': `#include "a.h"\n\n#warning mind this\n${PUT}`, 'a.h': '\n\n' });
      // A driver that has the build in a cache of its own has no warnings to give.
      const { log } = await gpu.compileFile(at('main.cl'), { defines: { VALUE: `1 + ${Date.now() % 1e9}` } });
      assert.ok(log.includes(`${at('main.cl')}:3:`) && log.includes('mind this'), `the log is: ${log}`);
    }),
  );

  it(
    "names the user's file and line in errors",
    opened(async (gpu) => {
      const at = project({
        'main.cl': `#include "a.h"\n#include "a.h"\n${PUT}`,
        'a.h': '#pragma once\n\n#ifdef BREAK\nint f(void) { return nonsense; }\n#endif',
      });
      const defines = { VALUE: '1 + 1' };
      await assert.rejects(gpu.compileFile(at('main.cl'), { defines: { ...defines, BREAK: 1 } }), (error) => {
        assert.ok(error.buildLog.includes(`${at('a.h')}:4:`), error.message);
        return error.call === 'compileFile' && !/tempfile|input\.cl|<kernel>/.test(error.message);
      });
      assert.throws(() => gpu.compileSync(`\n${PUT} nonsense`, { defines }), /<source>:2:/);
    }),
  );

  it(
    "drops the whole path of a driver's temporary file on Windows",
    opened((gpu) => {
      for (const file of ['C:\\Users\\A B\\Temp\\OCL12T1.cl', 'C:/Users/A B/pocl/tempfile_a1.cl']) {
        const source = `#line 2 ${JSON.stringify(file)}\n#error no`;
        assert.throws(
          () => gpu.compileSync(source),
          ({ buildLog }) => /(^|\s)<source>:2:/.test(buildLog) && !buildLog.includes('Users'),
        );
      }
    }),
  );

  it(
    'says which file or header is missing, and where it looked',
    opened(async (gpu) => {
      const at = project({
        'main.cl': `#include "gone.h"\n${PUT}`,
        'wide.cl': Buffer.from(PUT, 'utf16le'),
        'self.cl': '#include "self.cl"',
      });
      const names =
        (...parts) =>
        (error) => (parts.forEach((part) => assert.ok(error.message.includes(part), error.message)), true);
      await assert.rejects(gpu.compileFile(at('gone.cl')), names(`there is no file ${at('gone.cl')}`));
      await assert.rejects(gpu.compileFile(at()), names('is a folder'));
      await assert.rejects(gpu.compileFile(at('wide.cl')), names(at('wide.cl'), 'byte-order mark'));
      await assert.rejects(gpu.compileFile(at('self.cl')), names('includes itself'));
      await assert.rejects(
        gpu.compileFile(at('main.cl'), { includeDirs: [at('more')] }),
        names('"gone.h" is in none of', at(), at('more')),
      );
      await assert.rejects(gpu.compile('#include "gone.h"'), names('"gone.h" is in none of', process.cwd()));
      for (const wrong of [PUT, 3, new URL('data:,')])
        await assert.rejects(gpu.compileFile(wrong), /a path or a file: URL/);
    }),
  );
});

describe('a source in parts', () => {
  it(
    'ends a comment or a directive with its part, and otherwise joins them as they are',
    opened((gpu) => {
      assert.equal(valueOf(gpu, gpu.compileSync(['// helpers', '#define VALUE 3', PUT])), 3);
      assert.equal(valueOf(gpu, gpu.compileSync(['#define VALUE ', '4\n', PUT.slice(0, 3), PUT.slice(3)])), 4);
      throwsCode(() => gpu.compileSync('int helper(void) { return 1; }'), 'INVALID_KERNEL_NAME', /has no kernel/);
    }),
  );
});

describe('a common slip', () => {
  it(
    'is named in the error',
    opened(async (gpu) => {
      const [x, { kernels }] = [
        gpu.zeros(Int32Array, 1),
        gpu.compileSync('kernel void saxpy(int a) {} kernel void blur3(int a) {}'),
      ];
      await assert.rejects(x.write(x), /y\.set\(x\)/);
      const reading = x.read();
      assert.throws(() => reading[0], /await x\.read\(\)/);
      await reading;
      for (const name of ['sapxy', 'Saxpy', 'saxp'])
        assert.throws(() => kernels[name], /no kernel ".*"; it has .*saxpy/);
      assert.deepEqual(
        [kernels.blur5, kernels.other, kernels.then, 'saxp' in kernels],
        [undefined, undefined, undefined, false],
      );
    }),
  );

  it('names the scope that released an object, and keep', () => {
    let gpu, buffer;
    cl.scope(() => {
      gpu ??= cl.open({ device: device() });
      buffer = cl.createBuffer(gpu.context, cl.MEM_READ_WRITE, 4);
    });
    assert.throws(() => gpu.zeros(Int32Array, 1), /scope\(\).*keep\(\)/);
    assert.throws(() => cl.getMemObjectInfo(buffer, cl.MEM_SIZE), /scope\(\).*keep\(\)/);
  });
});
