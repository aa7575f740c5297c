const {
  assert,
  cl,
  MIB,
  RW,
  device,
  has,
  rig,
  upload,
  download,
  delivered,
  collect,
  eventually,
  throwsCode,
  inChild,
  itWith,
  scoped,
  driver,
} = require('../support');

describe('host memory', () => {
  it('keeps the target of a gated read, and lets it go afterwards', () => {
    inChild(async () => {
      const { context, queue } = rig();
      const [gate, buffer] = [cl.createUserEvent(context), upload(context, new Uint8Array(8 * MIB).fill(1))];
      const target = (() => {
        const host = new Uint8Array(8 * MIB);
        cl.enqueueReadBuffer(queue, buffer, false, 0, host.length, host, [gate]);
        return new WeakRef(host.buffer);
      })();
      await collect();
      assert.ok(target.deref());
      cl.setUserEventStatus(gate, cl.COMPLETE);
      // With no further call from the program.
      await eventually(() => !target.deref(), collect);
    });
  });

  it('keeps the array of a USE_HOST_PTR buffer past the buffer, its sub-buffer and its commands', () => {
    const body = async () => {
      const { context, queue } = rig();
      const [array, whole] = (() => {
        const host = new Int32Array(MIB).fill(3);
        return [new WeakRef(host.buffer), cl.createBuffer(context, RW | cl.MEM_USE_HOST_PTR, host.byteLength, host)];
      })();
      const [part, copy, gate] = [
        cl.createSubBuffer(whole, 0, 0, 8),
        cl.createBuffer(context, RW, 8),
        cl.createUserEvent(context),
      ];
      whole.release();
      await collect();
      assert.ok(array.deref());
      cl.enqueueCopyBuffer(queue, part, copy, 0, 0, 8, [gate]);
      part.release();
      await collect();
      assert.ok(array.deref());
      cl.setUserEventStatus(gate, cl.COMPLETE);
      assert.deepEqual(download(queue, copy, Int32Array), [3, 3]);
      await eventually(() => !array.deref(), collect);
    };
    inChild(body);
    const refused = inChild(body, { env: { LAYER_FAIL: 'clSetMemObjectDestructorCallback 0 1 -59' } });
    assert.equal(
      refused.driver.count('fail', 'clSetMemObjectDestructorCallback'),
      Number(has('callbacks from the driver')),
    );
  });

  it(
    'refuses resizable memory only where the driver keeps the pointer',
    scoped(({ context, queue }) => {
      const buffer = upload(context, Uint8Array.of(1, 2, 3, 4));
      for (const Class of [ArrayBuffer, SharedArrayBuffer]) {
        const host = new Uint8Array(new Class(4, { maxByteLength: 8 }));
        assert.throws(() => cl.enqueueReadBuffer(queue, buffer, false, 0, 4, host), /host must not be resizable/);
        assert.throws(() => cl.createBuffer(context, cl.MEM_USE_HOST_PTR, 4, host), /host must not be resizable/);
        cl.enqueueReadBuffer(queue, buffer, true, 0, 4, host);
        assert.deepEqual([...host], [1, 2, 3, 4]);
      }
    }),
  );

  describe('mappings', () => {
    it(
      'writes through a mapping, and empties its views at the unmap',
      scoped(({ context, queue }) => {
        const buffer = upload(context, Int32Array.of(1, 2, 3, 4));
        const mapping = cl.enqueueMapBuffer(queue, buffer, false, cl.MAP_READ | cl.MAP_WRITE, 8, 8, null, true);
        cl.waitForEvents([mapping.event]);
        const view = new Int32Array(mapping.buffer);
        assert.deepEqual([...view], [3, 4]);
        view[0] = 30;
        throwsCode(
          () => cl.enqueueUnmapMemObject(queue, cl.createBuffer(context, RW, 8), mapping.buffer),
          'INVALID_VALUE',
        );
        throwsCode(() => cl.enqueueUnmapMemObject(queue, buffer, new ArrayBuffer(8)), 'INVALID_VALUE');
        assert.equal(cl.enqueueUnmapMemObject(queue, buffer, mapping.buffer), undefined);
        assert.equal(view.length, 0);
        throwsCode(() => cl.enqueueUnmapMemObject(queue, buffer, mapping.buffer), 'INVALID_VALUE', /already/);
        assert.deepEqual(download(queue, buffer, Int32Array), [1, 2, 30, 4]);
      }),
    );

    it(
      'tells two mappings of one address apart',
      scoped(({ context, queue }) => {
        const buffer = upload(context, Int32Array.of(5));
        const [first, second] = [0, 1].map(() => cl.enqueueMapBuffer(queue, buffer, true, cl.MAP_READ, 0, 4));
        assert.equal(first.event, null);
        cl.enqueueUnmapMemObject(queue, buffer, second.buffer);
        assert.deepEqual([[...new Int32Array(first.buffer)], second.buffer.byteLength], [[5], 0]);
      }),
    );

    for (const how of ['unmapped', 'collected']) {
      it(`survives a mapping that is ${how} while an earlier map of its address still waits`, () => {
        const body = async (how) => {
          const { context, queue } = rig();
          const [other, gate] = [cl.createCommandQueue(context, device()), cl.createUserEvent(context)];
          const buffer = upload(context, Int32Array.of(5));
          const first = cl.enqueueMapBuffer(queue, buffer, false, cl.MAP_READ, 0, 4, [gate]);
          (() => {
            const second = cl.enqueueMapBuffer(other, buffer, true, cl.MAP_READ, 0, 4);
            if (how === 'unmapped') cl.enqueueUnmapMemObject(other, buffer, second.buffer);
          })();
          cl.flush(other);
          await collect();
          cl.setUserEventStatus(gate, cl.COMPLETE);
          cl.finish(queue);
          assert.equal(new Int32Array(first.buffer)[0], 5);
          await eventually(() => driver.live('mapping') === 1);
        };
        // Freed memory is overwritten, so that a use of it shows.
        inChild(body, { data: how, env: { MALLOC_PERTURB_: '165', GLIBC_TUNABLES: 'glibc.malloc.tcache_count=0' } });
      });
    }

    it('unmaps when the buffer is released, even after its queue', () => {
      inChild(async () => {
        const { context, queue } = rig();
        const buffer = cl.createBuffer(context, RW, 64);
        const view = new Uint8Array(cl.enqueueMapBuffer(queue, buffer, true, cl.MAP_WRITE, 0, 64).buffer);
        queue.release();
        buffer.release();
        assert.deepEqual([view.length, driver.live('mapping'), driver.live('mem')], [0, 0, 0]);
        await eventually(() => driver.count('destroy', 'mem') === 1 && driver.live('queue') === 0);
      });
    });

    it('keeps its buffer and queue while a view lives, and unmaps when the last is collected', () => {
      inChild(async () => {
        const views = (() => {
          const { context, queue } = rig();
          return [
            new Int32Array(
              cl.enqueueMapBuffer(queue, upload(context, Int32Array.of(9)), true, cl.MAP_READ, 0, 4).buffer,
            ),
          ];
        })();
        await collect();
        cl.reclaim();
        assert.deepEqual([views[0][0], driver.balance], [9, { context: 1, queue: 1, mem: 1, mapping: 1 }]);
        views.pop();
        await eventually(() => Object.keys(driver.balance).length === 0, collect);
      });
    });

    for (const how of ['unmapped', 'released']) {
      it(`keeps a mapping that is ${how} under a transfer until the transfer has run`, () => {
        const body = (how) => {
          const { context, queue } = rig();
          const [other, gate] = [cl.createCommandQueue(context, device()), cl.createUserEvent(context)];
          const [pinned, target] = [
            cl.createBuffer(context, cl.MEM_ALLOC_HOST_PTR, MIB),
            cl.createBuffer(context, RW, MIB),
          ];
          const view = new Int32Array(cl.enqueueMapBuffer(queue, pinned, true, cl.MAP_WRITE, 0, MIB).buffer).fill(4);
          cl.enqueueWriteBuffer(other, target, false, 0, MIB, view, [gate]);
          if (how === 'unmapped') cl.enqueueUnmapMemObject(queue, pinned, view.buffer);
          pinned.release();
          assert.deepEqual([view.length, driver.count('destroy', 'mem')], [0, 0]);
          cl.setUserEventStatus(gate, cl.COMPLETE);
          assert.ok(download(other, target, Int32Array).every((value) => value === 4));
        };
        inChild(body, { data: how });
      });
    }

    it(
      'cannot be transferred',
      scoped(({ context, queue }) => {
        const { buffer } = cl.enqueueMapBuffer(queue, cl.createBuffer(context, RW, 64), true, cl.MAP_READ, 0, 64);
        for (const move of [() => structuredClone(buffer, { transfer: [buffer] }), () => buffer.transfer?.()]) {
          try {
            move();
          } catch (error) {
            assert.match(error.message, /transfer/i);
          }
          assert.equal(buffer.byteLength, 64);
        }
      }),
    );

    const transfer = { name: 'ArrayBuffer.prototype.transfer', missing: !ArrayBuffer.prototype.transfer };
    itWith(transfer, 'never unmaps a region that was moved by force', () => {
      const body = () => {
        const { context, queue } = rig();
        const { buffer } = cl.enqueueMapBuffer(
          queue,
          upload(context, new Int32Array(MIB).fill(2)),
          true,
          cl.MAP_READ,
          0,
          4 * MIB,
        );
        let moved = buffer;
        try {
          moved = ArrayBuffer.prototype.transfer.call(buffer);
        } catch {
          // This runtime refuses, which is better still.
        }
        cl.releaseAll();
        assert.ok(new Int32Array(moved).every((value) => value === 2));
        assert.equal(driver.live('mapping'), Number(moved !== buffer));
      };
      inChild(body, { balanced: false });
    });
  });

  describe('shared virtual memory', () => {
    itWith('SVM', 'detaches at once, and frees only after the commands that could use it', () => {
      inChild(async () => {
        const { context, queue, scale } = rig();
        const [svm, gate] = [cl.SVMAlloc(context, RW, MIB), cl.createUserEvent(context)];
        const view = new Float32Array(svm.arrayBuffer);
        cl.setKernelArgSVMPointer(scale, 0, svm);
        cl.setKernelArg(scale, 1, 'float', 2);
        cl.enqueueNDRangeKernel(queue, scale, 1, null, [view.length], null, [gate]);
        cl.SVMFree(context, svm);
        throwsCode(() => cl.enqueueTask(queue, scale), 'INVALID_VALUE', /argument 0 has been released/);
        queue.release();
        context.release();
        await delivered(rig().context);
        assert.deepEqual([view.length, svm.released, driver.live('svm')], [0, true, 1]);
        cl.setUserEventStatus(gate, cl.COMPLETE);
        await eventually(() => driver.live('svm') === 0);
      });
    });

    itWith('SVM', 'lives for as long as a view of it does', () => {
      inChild(async () => {
        const views = [(() => new Int32Array(cl.SVMAlloc(cl.createContext(null, [device()]), RW, 64).arrayBuffer))()];
        await collect();
        assert.deepEqual([views[0].length, driver.balance], [16, { context: 1, svm: 1 }]);
        views.pop();
        await eventually(() => Object.keys(driver.balance).length === 0, collect);
      });
    });

    itWith('SVM', 'outlives a USE_HOST_PTR buffer over it', () => {
      inChild(async () => {
        const { context, queue } = rig();
        const svm = cl.SVMAlloc(context, RW, 4096);
        cl.enqueueSVMMemcpy(queue, true, svm, Int32Array.of(6), 4);
        const buffer = cl.createBuffer(context, cl.MEM_USE_HOST_PTR, 4096, svm.arrayBuffer);
        svm.release();
        assert.deepEqual([download(queue, buffer, Int32Array, 1), driver.live('svm')], [[6], 1]);
        buffer.release();
        await eventually(() => driver.live('svm') === 0);
      });
    });
  });
});
