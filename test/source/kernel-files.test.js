// Kernel files as people save them, their headers, and what the compiler's log calls them.

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { assert, cl, device, inChild, itWith, opened, tempFolder, throwsCode } = require('../support');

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
    'keeps the letters of a literal in every encoding',
    opened((gpu) => {
      const text = '#define VALUE (sizeof("ö") * 1000 + (uchar)"ö"[1])';
      const wide = Buffer.from(`\uFEFF${text}`, 'utf16le');
      for (const header of [text, Buffer.from(text, 'latin1'), wide, Buffer.from(wide).swap16()]) {
        const at = project({ 'main.cl': `#include "value.h"\n${PUT}`, 'value.h': header });
        assert.equal(valueOf(gpu, gpu.compileFileSync(at('main.cl'))), 3000 + 0xb6);
      }
    }),
  );

  it(
    'leaves a name that macros piece together with its folder to the driver, and sees an edit',
    opened((gpu) => {
      const folder = tempFolder();
      const quote = '#define QUOTE(x) #x\n#define NAME(x) QUOTE(x)';
      fs.writeFileSync(path.join(folder, 'main.cl'), `${quote}\n#include NAME(PART/value.h)\n${PUT}`);
      fs.mkdirSync(path.join(folder, 'parts'));
      for (const value of [1, 2]) {
        fs.writeFileSync(path.join(folder, 'parts/value.h'), `#define VALUE ${value}\n`);
        const program = gpu.compileFileSync(path.join(folder, 'main.cl'), { defines: { PART: 'parts' } });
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

describe('a header', () => {
  const valueOfMain = (gpu, at, settings) => valueOf(gpu, gpu.compileFileSync(at('main.cl'), settings));

  it(
    'is seen by __has_include, as it comes and goes',
    opened((gpu) => {
      const at = project({
        'main.cl': `#ifndef __has_include\n#define __has_include(x) 0\n#endif
          #if __has_include("config.h") && __has_include ( <more.h> ) && !__has_include("gone.h")
          #define VALUE 1\n#else\n#define VALUE 2\n#endif\n${PUT}`,
        'config.h': '',
        'more/more.h': '',
      });
      const settings = { includeDirs: [at('more')] };
      assert.equal(valueOfMain(gpu, at, settings), 1);
      assert.equal(gpu.compileFileSync(at('main.cl'), settings), gpu.compileFileSync(at('main.cl'), settings));
      fs.rmSync(at('config.h'));
      assert.equal(valueOfMain(gpu, at, settings), 2);
    }),
  );

  it(
    'is included after a branch that was not taken named it, however long the source',
    opened((gpu) => {
      const at = project({
        'main.cl': `#if 0\n#include "a.h"\n#include "b.h"\n#include "binary.h"\n#endif${'\n'.repeat(210_000)}
          #include "a.h"\n#include "b.h"\n#define VALUE (A + B)\n${PUT}`,
        'a.h': '#ifndef A\n#define A 1\n#endif',
        'b.h': '#pragma once\n#define B 2',
        'binary.h': Buffer.alloc(8),
      });
      assert.equal(valueOfMain(gpu, at), 3);
    }),
  );

  it(
    'is found however its directive is written, and not in a comment or a string',
    opened((gpu) => {
      const at = project({
        'main.cl': `/* a\n */ # /* b */ include /* c\n */ "a.h"\n#include \\\n "b.h"\n%:include<c.h>
          // \\\n#include "wrong.h"
          #define VALUE (A + B + C + sizeof("__has_include(<a.h>) /*") * 100 + __LINE__ * 10000)\n${PUT}`,
        'a.h': '#define A 1',
        'b.h': '#define B 2',
        'c.h': '#define C 4',
        'wrong.h': '#error wrong',
      });
      assert.equal(valueOfMain(gpu, at), 7 + 2400 + 100000);
    }),
  );

  it(
    'may include itself as deep as its conditions ask',
    opened((gpu) => {
      const levels = [1, 2, 3, 4, 5].map((n) => `#elif !defined(L${n})\n#define L${n}\n#include "main.cl"\n+ ${n}`);
      const at = project({
        'main.cl': `#ifndef INSIDE\n#define INSIDE\nkernel void put(global int* out) { *out =\n#include "main.cl"\n; }
          ${levels.join('\n')}\n#endif`,
      });
      assert.equal(valueOfMain(gpu, at), 15);
    }),
  );

  it(
    'is looked for beside its includer, in includeDirs and after -I, in that order',
    opened((gpu) => {
      const flagged = tempFolder();
      fs.writeFileSync(path.join(flagged, 'a.h'), '#error too early');
      fs.writeFileSync(path.join(flagged, 'c.h'), '#define C 400');
      const at = project({
        'main.cl': `#include "a.h"\n#include <a.h>\n#include <c.h>\n#define VALUE (BESIDE + LISTED + C)\n${PUT}`,
        'a.h': '#define BESIDE 1',
        'more/a.h': '#ifdef BESIDE\n#define LISTED 20\n#endif',
        'more/c.h': '#include_next <c.h>',
      });
      assert.equal(valueOfMain(gpu, at, { includeDirs: [at('more')], options: `-I ${flagged} -w` }), 421);
    }),
  );

  it(
    'may be named by a macro, in any folder and encoding, and is still included once',
    opened((gpu) => {
      const at = project({
        'src/main.cl': `#define QUOTE(x) #x\n#define NAME(x) QUOTE(x)\n#define HAS(x) __has_include(x)\n#define ANGLED <far.h>
          #include HEADER\n#include "../up/once.h"\n#include NAME(KIND.h)\n#include ANGLED
          #if HAS("sub/there.txt") && !HAS("gone.h")\n#define VALUE (once() + NEAR + PIECED + FAR)\n#endif\n${PUT}`,
        'src/fast.h': '#define PIECED 300',
        'src/near.h': '#error the wrong folder',
        'src/sub/there.txt': '',
        'up/near.h': '#define NEAR 20',
        'more/far.h': '#define FAR 4000',
      });
      const settings = { defines: { HEADER: '"../up/once.h"', KIND: 'fast' }, includeDirs: [at('more')] };
      for (const value of [1, 2]) {
        const header = `\uFEFF#pragma once\n#include NAME(near.h)\nint once(void) { return ${value}; }`;
        fs.writeFileSync(at('up/once.h'), Buffer.from(header, 'utf16le'));
        assert.equal(valueOf(gpu, gpu.compileFileSync(at('src/main.cl'), settings)), 4320 + value);
      }
      fs.writeFileSync(at('up/near.h'), '\n#error mind this');
      assert.throws(
        () => gpu.compileFileSync(at('src/main.cl'), settings),
        ({ buildLog }) => buildLog.includes(`${at('up/near.h')}:2:`) && !/opencl-napi-[0-9a-f]{16}/.test(buildLog),
      );
      settings.defines.HEADER = '"gone.h"';
      assert.throws(() => gpu.compileFileSync(at('src/main.cl'), settings), /"gone.h" is in none of/);
    }),
  );

  itWith(
    { name: 'symbolic links', missing: process.platform === 'win32' },
    'is one file under all its links, and has the neighbours of each',
    opened((gpu) => {
      const at = project({
        'main.cl': `#include "real/deep/once.h"\n#include "link.h"\n#include "linked/once.h"\n#include "real/any.h"
          #include "any.h"\n#define VALUE (once() + THERE + HERE)\n${PUT}`,
        'real/deep/once.h': '#pragma once\nint once(void) { return 1; }',
        'real/any.h': '#include "near.h"',
        'real/near.h': '#define THERE 20',
        'near.h': '#include "linked/../up.h"',
        'real/up.h': '#define HERE 300',
        'up.h': '#error the parent of the link',
      });
      fs.symlinkSync(at('real/deep/once.h'), at('link.h'));
      fs.symlinkSync(at('real/any.h'), at('any.h'));
      fs.symlinkSync(at('real/deep'), at('linked'));
      assert.equal(valueOfMain(gpu, at), 321);
    }),
  );

  it(
    'gives its typedefs to the checks of arguments, in the flat API too, after it has been deleted',
    opened((gpu) => {
      const at = project({
        'main.cl': '#include "real.h"\nkernel void put(global int* out, real x, pointer unused) { *out = x * 2; }',
        'real.h': 'typedef float real;\ntypedef global int* pointer;',
      });
      const { put } = gpu.compileFileSync(at('main.cl')).kernels;
      fs.rmSync(at(), { recursive: true });
      const out = gpu.zeros(Int32Array, 1);
      put({ global: 1 }, out, 1.5, out);
      assert.equal(out.readSync()[0], 3);
      [out.buffer, 3.5, out.buffer].forEach((value, index) => cl.setKernelArg(put.kernel, index, null, value));
      cl.enqueueNDRangeKernel(gpu.queue, put.kernel, 1, null, [1], null);
      assert.equal(out.readSync()[0], 7);
    }),
  );

  it('costs in proportion to its text', () => {
    const names = Array.from({ length: 40 }, (_, n) => `h${n}`);
    const includes = names.map((name) => `#include "${name}.h"\n`).join('');
    const guarded = (name) => `#pragma OPENCL FP_CONTRACT ON\n#ifndef ${name}\n#define ${name} 1\n${includes}#endif`;
    // A scan that is quadratic in any of these takes hours.
    const runs = ['\n', ' ', '"\\', "'\\", '/* ', '__has_include(<', '/', '.a', '#\n', '\\\n'];
    const at = project({
      ...Object.fromEntries(names.map((name) => [`${name}.h`, guarded(name)])),
      ...Object.fromEntries(runs.map((run, n) => [`run${n}.h`, run.repeat(run.length > 3 ? 200_000 : 1_000_000)])),
      'main.cl': `${includes}#if 0\n#include NAME\n#endif${'\n'.repeat(1_000_000)}#define VALUE (${names.join('+')})\n${PUT}`,
    });
    inChild(
      (file) => {
        const gpu = cl.open({ device: device() });
        const out = gpu.zeros(Int32Array, 1);
        gpu.compileFileSync(file).kernels.put({ global: 1 }, out);
        assert.equal(out.readSync()[0], 40);
      },
      { data: at('main.cl') },
    );
  });
});

describe('the copies of headers', () => {
  const files = {
    'main.cl': `#include "value.h"\n${PUT}`,
    'value.h': '#define VALUE 5',
    'bad.cl': '#include "value.h"\nno',
  };

  it('work in a temporary folder of any name, and outlast no build', () => {
    const at = project({ ...files, 'temp/kept': '' });
    inChild(
      async (root) => {
        const gpus = [0, 1].map(() => cl.open({ device: device() }));
        process.env.TMPDIR = process.env.TEMP = `${root}/temp`;
        const copies = () =>
          require('node:fs')
            .readdirSync(`${root}/temp`)
            .filter((name) => /^opencl-napi/.test(name));
        const builds = gpus.map((gpu) => gpu.compileFile(`${root}/main.cl`));
        assert.equal(copies().length, 2);
        for (const [index, { kernels }] of (await Promise.all(builds)).entries()) {
          const out = gpus[index].zeros(Int32Array, 1);
          kernels.put({ global: 1 }, out);
          assert.equal(out.readSync()[0], 5);
        }
        await assert.rejects(
          gpus[0].compileFile(`${root}/bad.cl`),
          ({ buildLog }) => /bad\.cl:2:/.test(buildLog) && !/temp[\\/]/.test(buildLog),
        );
        assert.deepEqual(copies(), []);
      },
      { data: at() },
    );
  });

  it('are removed by an exit during the build', () => {
    const at = project({ ...files, 'temp/kept': '' });
    inChild(
      (root) => {
        const gpu = cl.open({ device: device() });
        process.env.TMPDIR = process.env.TEMP = `${root}/temp`;
        gpu.compileFile(`${root}/main.cl`);
        assert.ok(
          require('node:fs')
            .readdirSync(`${root}/temp`)
            .some((name) => /^opencl-napi/.test(name)),
        );
        process.exit();
      },
      { data: at(), balanced: false },
    );
    assert.deepEqual(
      fs.readdirSync(at('temp')).filter((name) => /^opencl-napi/.test(name)),
      [],
    );
  });

  it('are not made for a source without headers or for a cached one, and say what they need', () => {
    inChild(
      ({ root, source }) => {
        const gpu = cl.open({ device: device() });
        const first = gpu.compileFileSync(`${root}/main.cl`);
        require('node:os').tmpdir = () => `${root}/absent`;
        assert.equal(gpu.compileFileSync(`${root}/main.cl`), first);
        assert.ok('put' in gpu.compileFileSync(`${root}/alone.cl`, { options: '-Werror' }).kernels);
        assert.ok('put' in gpu.compileSync(source, { includeDirs: [root], defines: { VALUE: 1 } }).kernels);
        assert.throws(
          () => gpu.compileFileSync(`${root}/bad.cl`),
          /compileFileSync: .*temporary folder.*TMPDIR.*absent/,
        );
      },
      { data: { root: project({ ...files, 'alone.cl': `#pragma once\n#define VALUE 1\n${PUT}` })(), source: PUT } },
    );
  });
});

describe('a value in defines', () => {
  it(
    'is refused if it would run on into the source',
    opened((gpu) => {
      for (const VALUE of [
        '1 /*',
        '1 /*/',
        '1 /* */ /*',
        '"a',
        "'a",
        '"a\\"',
        '1 \\',
        '1 \\ \t',
        '1 ??/',
        '1 // \\',
        '1\n2',
      ]) {
        assert.throws(() => gpu.compileSync(`/* */ ${PUT}`, { defines: { VALUE } }), /defines\.VALUE must be/, VALUE);
      }
      const VALUE = `sizeof("/*\\"") + '"' /* it's closed */ + '\\'' // it's /* over`;
      assert.equal(valueOf(gpu, gpu.compileSync(PUT, { defines: { VALUE } })), 4 + 34 + 39);
    }),
  );
});

describe('a source in parts', () => {
  it(
    'begins each part on a new line',
    opened((gpu) => {
      assert.equal(valueOf(gpu, gpu.compileSync(['// helpers', '#define VALUE 3', PUT])), 3);
      assert.equal(valueOf(gpu, gpu.compileSync(['#define VALUE \\\n', '', '4', PUT])), 4);
      assert.throws(() => gpu.compileSync(['// one\n', '// two', 'nonsense']), /<source>:3:/);
      throwsCode(() => gpu.compileSync('int helper(void) { return 1; }'), 'INVALID_KERNEL_NAME', /has no kernel/);
    }),
  );
});

describe('a header of a preamble', () => {
  const including = (file) => ({ preamble: `#include <${file}>` });

  it(
    'is read at each call, with its own headers',
    opened(async (gpu) => {
      const at = project({ 'a.h': '#include "b.h"\nint scaled(int v) { return v * SCALE; }' });
      const n = gpu.array(Int32Array.of(1, 2));
      for (const scale of [2, 3]) {
        fs.writeFileSync(at('b.h'), Buffer.from(`\uFEFF#define SCALE ${scale}`, 'utf16le'));
        assert.deepEqual([...gpu.map('scaled(n)', { n }, including(at('a.h'))).readSync()], [scale, 2 * scale]);
        assert.equal(await gpu.reduce('sum', 'n * SCALE', { n }, including(at('a.h'))), 3 * scale);
      }
    }),
  );

  it(
    'gives names their meanings, as the preamble does',
    opened((gpu) => {
      const at = project({ 'a.h': '#undef M_E\n#define M_E 5\n#define TWICE (2 * n)\nenum { i0 = 100 };' });
      const n = gpu.array(Int32Array.of(1));
      assert.equal(gpu.map('M_E + TWICE + i0', { n }, including(at('a.h'))).readSync()[0], 107);
    }),
  );

  it(
    'is named in its errors, and leaves those of the expression their place',
    opened((gpu) => {
      const at = project({ 'bad.h': '\nutter nonsense;', 'good.h': '' });
      const n = gpu.zeros(Int32Array, 1);
      const fails = (text, file, what, place) =>
        assert.throws(
          () => gpu.map(text, { n }, including(at(file))),
          ({ message }) => message.includes(`the ${what} did not compile`) && message.includes(place),
        );
      fails('n', 'bad.h', 'preamble', `${at('bad.h')}:2:`);
      fails('n', 'none.h', 'preamble', '<preamble>:1:');
      fails('n +\noops', 'good.h', 'expression', '<expression>:2:');
    }),
  );
});

describe('a common slip', () => {
  it(
    'is named in the error',
    opened(async (gpu) => {
      const x = gpu.zeros(Int32Array, 1);
      await assert.rejects(x.write(x), /y\.set\(x\)/);
      const reading = x.read();
      assert.throws(() => reading[0], /await x\.read\(\)/);
      await reading;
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
