//! The `clEnqueue*` family. Every length is checked against the host memory that it covers.

use super::info::Query;
use super::layout::{ImageShape, Placement, Triple};
use super::quirks::Quirks;
use super::wait::MayWait;
use super::*;
use opencl_sys::{CL_DEPTH, CL_IMAGE_FORMAT, CL_MEM_FLAGS, CL_MEM_USE_HOST_PTR};

/// What every command has: its queue, its wait list, whether it blocks if it can, and a place for its event if one is wanted.
pub struct Command<'a> {
    queue: Raw,
    waits: &'a [Raw],
    blocking: u32,
    may_wait: Option<MayWait>,
    event: Option<Raw>,
    work: Work,
    fill_needs_event: bool,
}

/// What a command does, as a profile shows it.
#[derive(Clone, Copy)]
pub enum Work {
    Nothing,
    Kernel(Raw),
    /// A name, which has a space so that no kernel shares it, and the bytes.
    Transfer(&'static str, usize),
}

fn volume(region: Triple) -> usize {
    region.into_iter().fold(1, usize::saturating_mul)
}

/// Calls a `clEnqueue*` function with the command's queue first and its wait list and event last.
macro_rules! enqueue {
    ($command:ident, $name:ident($($argument:expr),*) $(, $status:expr)?) => {{
        let event = $command.event.as_mut().map_or(ptr::null_mut(), |event| &raw mut event.0);
        let (queue, waits) = ($command.queue.0, $command.waits);
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: the module's promises; host pointers come from `Span::holding`, with the bytes the command covers.
        unsafe { cl!($name(queue, $($argument,)* count(waits), objects(waits), event $(, $status)?)) }
    }};
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Direction {
    Read,
    Write,
}

impl Direction {
    /// The name of a buffer's transfer in a profile.
    pub fn of_buffer(self) -> &'static str {
        match self {
            Self::Read => "read buffer",
            Self::Write => "write buffer",
        }
    }
}

/// A part of an image, known to lie within it.
#[derive(Clone, Copy)]
pub struct ImagePart {
    image: Raw,
    pub shape: ImageShape,
    origin: Triple,
    region: Triple,
}

impl ImagePart {
    pub fn new(image: Raw, shape: ImageShape, origin: Triple, region: Triple) -> Result<Self> {
        shape.check(origin, region)?;
        Ok(Self { image, shape, origin, region })
    }

    pub fn packed_bytes(&self) -> Result<usize> {
        self.shape.extent(self.region, 0, 0)
    }

    fn work(&self, name: &'static str) -> Work {
        Work::Transfer(name, self.packed_bytes().unwrap_or(0))
    }
}

pub struct Mapped {
    pub mapping: Owned,
    pub memory: DriverMemory,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// The sizes of a launch. Only the first `dimensions` of each count.
pub struct Range {
    pub dimensions: u32,
    pub offset: Option<Triple>,
    pub global: Triple,
    pub local: Option<Triple>,
}

impl<'a> Command<'a> {
    pub fn new(queue: Raw, waits: &'a [Raw], blocking: Option<MayWait>, wants_event: bool) -> Self {
        Self {
            queue,
            waits,
            blocking: blocking.is_some().into(),
            may_wait: blocking,
            event: wants_event.then_some(Raw::NULL),
            work: Work::Nothing,
            fill_needs_event: false,
        }
    }

    /// The command may then have an event although none was wanted.
    #[inline(always)]
    pub fn avoiding(self, quirks: Quirks) -> Self {
        Self { fill_needs_event: quirks.contains(Quirks::FILL_NEEDS_EVENT), ..self }
    }

    fn begin_fill(&mut self, work: Work) {
        self.work = work;
        if self.fill_needs_event {
            self.event = Some(Raw::NULL);
        }
    }

    #[inline(always)]
    pub fn work(&self) -> Work {
        self.work
    }

    /// Keeps the command out of profiles, where it is a part of something else.
    pub fn hide_work(&mut self) {
        self.work = Work::Nothing;
    }

    /// The event of a command that was enqueued, with one reference.
    pub fn into_event(self) -> Option<Owned> {
        self.event.filter(|&event| event != Raw::NULL).map(|event| Owned::created(Kind::Event, event))
    }

    pub fn transfer(&mut self, way: Direction, buffer: Raw, offset: usize, size: usize, host: Span) -> Result<()> {
        self.work = Work::Transfer(way.of_buffer(), size);
        let (blocking, host) = (self.blocking, host.holding(size)?);
        check(match way {
            Direction::Read => enqueue!(self, clEnqueueReadBuffer(buffer.0, blocking, offset, size, host)),
            Direction::Write => enqueue!(self, clEnqueueWriteBuffer(buffer.0, blocking, offset, size, host)),
        })
    }

    pub fn transfer_rect(
        &mut self,
        way: Direction,
        buffer: Raw,
        inside: Placement,
        outside: Placement,
        region: Triple,
        host: Span,
    ) -> Result<()> {
        self.work = Work::Transfer(way.of_buffer(), volume(region));
        let (blocking, host) = (self.blocking, host.holding(outside.end(region)?)?);
        let (from, to, region) = (inside.origin.as_ptr(), outside.origin.as_ptr(), region.as_ptr());
        let [a, b, c, d] = [inside.row_pitch, inside.slice_pitch, outside.row_pitch, outside.slice_pitch];
        check(match way {
            Direction::Read => {
                enqueue!(self, clEnqueueReadBufferRect(buffer.0, blocking, from, to, region, a, b, c, d, host))
            }
            Direction::Write => {
                enqueue!(self, clEnqueueWriteBufferRect(buffer.0, blocking, from, to, region, a, b, c, d, host))
            }
        })
    }

    pub fn transfer_image(
        &mut self,
        way: Direction,
        part: ImagePart,
        row: usize,
        slice: usize,
        host: Span,
    ) -> Result<()> {
        self.work = part.work(if way == Direction::Read { "read image" } else { "write image" });
        let (blocking, host) = (self.blocking, host.holding(part.shape.extent(part.region, row, slice)?)?);
        let (image, origin, region) = (part.image.0, part.origin.as_ptr(), part.region.as_ptr());
        let row = part.shape.row_pitch_as_layers(row, slice);
        check(match way {
            Direction::Read => enqueue!(self, clEnqueueReadImage(image, blocking, origin, region, row, slice, host)),
            Direction::Write => enqueue!(self, clEnqueueWriteImage(image, blocking, origin, region, row, slice, host)),
        })
    }

    pub fn fill_buffer(&mut self, buffer: Raw, pattern: Span, offset: usize, size: usize) -> Result<()> {
        self.begin_fill(Work::Transfer("fill buffer", size));
        check(enqueue!(self, clEnqueueFillBuffer(buffer.0, pattern.start(), pattern.len(), offset, size)))
    }

    pub fn fill_image(&mut self, part: ImagePart, color: Span) -> Result<()> {
        self.begin_fill(part.work("fill image"));
        // The channel order is the first half of the format.
        let is_depth = || Query::Image(part.image).scalar(CL_IMAGE_FORMAT, 8).is_ok_and(|it| it as u32 == CL_DEPTH);
        let mut padded = [0u32; 4];
        let color = if color.len() < 16 && is_depth() {
            // A depth is one float, but a driver may copy four whatever the format.
            // SAFETY: `holding` has checked that there are four bytes, and the read needs no alignment.
            padded[0] = unsafe { color.holding(4)?.cast::<u32>().read_unaligned() };
            padded.as_mut_ptr().cast()
        } else {
            color.holding(16)?
        };
        check(enqueue!(self, clEnqueueFillImage(part.image.0, color, part.origin.as_ptr(), part.region.as_ptr())))
    }

    pub fn copy_buffer(&mut self, source: Raw, target: Raw, from: usize, to: usize, size: usize) -> Result<()> {
        self.work = Work::Transfer("copy buffer", size);
        check(enqueue!(self, clEnqueueCopyBuffer(source.0, target.0, from, to, size)))
    }

    pub fn copy_rect(
        &mut self,
        source: Raw,
        target: Raw,
        from: Placement,
        to: Placement,
        region: Triple,
    ) -> Result<()> {
        self.work = Work::Transfer("copy buffer", volume(region));
        let [a, b, c, d] = [from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch];
        let (from, to, region) = (from.origin.as_ptr(), to.origin.as_ptr(), region.as_ptr());
        check(enqueue!(self, clEnqueueCopyBufferRect(source.0, target.0, from, to, region, a, b, c, d)))
    }

    pub fn copy_image(&mut self, source: ImagePart, target: ImagePart) -> Result<()> {
        self.work = source.work("copy image");
        let (from, to, region) = (source.origin.as_ptr(), target.origin.as_ptr(), source.region.as_ptr());
        check(enqueue!(self, clEnqueueCopyImage(source.image.0, target.image.0, from, to, region)))
    }

    /// Copies between an image and a buffer: `Read` is out of the image.
    pub fn copy_image_buffer(&mut self, way: Direction, part: ImagePart, buffer: Raw, offset: usize) -> Result<()> {
        self.work = part.work("copy image");
        let (image, origin, region) = (part.image.0, part.origin.as_ptr(), part.region.as_ptr());
        check(match way {
            Direction::Read => enqueue!(self, clEnqueueCopyImageToBuffer(image, buffer.0, origin, region, offset)),
            Direction::Write => enqueue!(self, clEnqueueCopyBufferToImage(buffer.0, image, offset, origin, region)),
        })
    }

    pub fn map_buffer(&mut self, buffer: Raw, flags: u64, offset: usize, size: usize) -> Result<Mapped> {
        self.work = Work::Transfer("map buffer", size);
        let mapping = created(Kind::Mapping, |status| {
            Ok(enqueue!(self, clEnqueueMapBuffer(buffer.0, self.blocking, flags, offset, size), status))
        })?;
        Ok(Mapped { memory: DriverMemory { start: mapping.raw().0, len: size }, mapping, row_pitch: 0, slice_pitch: 0 })
    }

    pub fn map_image(&mut self, part: ImagePart, flags: u64) -> Result<Mapped> {
        self.work = part.work("map image");
        part.shape.check_regular()?;
        let (image, origin, region) = (part.image.0, part.origin.as_ptr(), part.region.as_ptr());
        let (mut row_pitch, mut slice_pitch) = (0, 0);
        let (row, slice, blocking) = (&raw mut row_pitch, &raw mut slice_pitch, self.blocking);
        let mapping = created(Kind::Mapping, |status| {
            Ok(enqueue!(self, clEnqueueMapImage(image, blocking, flags, origin, region, row, slice), status))
        })?;
        // The image is mapped by now, so pitches that make no sense give an empty view, which can still be unmapped.
        let len = part.shape.extent(part.region, row_pitch, slice_pitch).unwrap_or(0);
        Ok(Mapped { memory: DriverMemory { start: mapping.raw().0, len }, mapping, row_pitch, slice_pitch })
    }

    pub fn unmap(&mut self, object: Raw, mapping: Raw) -> Result<()> {
        self.work = Work::Transfer("unmap memory", 0);
        let is_lent =
            || Query::of(Kind::Mem, object).scalar(CL_MEM_FLAGS, 8).is_ok_and(|it| it & CL_MEM_USE_HOST_PTR != 0);
        match enqueue!(self, clEnqueueUnmapMemObject(object.0, mapping.0)) {
            // Mappings of lent memory can share an address. NVIDIA 580 counts those as one, which the first unmap ends.
            CL_INVALID_VALUE if is_lent() => self.marker(),
            status => check(status),
        }
    }

    pub fn migrate(&mut self, list: &[Raw], flags: u64) -> Result<()> {
        self.work = Work::Transfer("migrate memory", 0);
        check(enqueue!(self, clEnqueueMigrateMemObjects(count(list), objects(list), flags)))
    }

    #[inline]
    pub fn launch(&mut self, kernel: Raw, range: &Range) -> Result<()> {
        self.work = Work::Kernel(kernel);
        let sizes = |sizes: &Option<Triple>| sizes.as_ref().map_or(ptr::null(), |sizes| sizes.as_ptr());
        let (dimensions, offset, local) = (range.dimensions.min(3), sizes(&range.offset), sizes(&range.local));
        check(enqueue!(self, clEnqueueNDRangeKernel(kernel.0, dimensions, offset, range.global.as_ptr(), local)))
            .map_err(|error| kernel::explain_refusal(error, kernel, self.queue, range))
    }

    pub fn task(&mut self, kernel: Raw) -> Result<()> {
        self.work = Work::Kernel(kernel);
        check(enqueue!(self, clEnqueueTask(kernel.0)))
    }

    pub fn marker(&mut self) -> Result<()> {
        check(enqueue!(self, clEnqueueMarkerWithWaitList()))
    }

    /// A marker in place of a command of no bytes. Unlike a plain marker, it blocks if the command was to.
    pub fn stand_in(&mut self) -> Result<()> {
        let Some(may_wait) = self.may_wait else { return self.marker() };
        let mut marker = Command::new(self.queue, self.waits, None, true);
        marker.marker()?;
        let event = marker.event.unwrap_or(Raw::NULL);
        let waited = wait::wait_for_events(may_wait, &[event]);
        if waited.is_ok() && self.event.is_some() {
            self.event = Some(event);
            return Ok(());
        }
        waited.and(marker.into_event().map_or(Ok(()), Owned::release))
    }

    pub fn barrier(&mut self) -> Result<()> {
        check(enqueue!(self, clEnqueueBarrierWithWaitList()))
    }

    pub fn svm_copy(&mut self, target: Span, source: Span, size: usize) -> Result<()> {
        self.work = Work::Transfer("copy SVM", size);
        let (target, source) = (target.holding(size)?, source.holding(size)?);
        check(enqueue!(self, clEnqueueSVMMemcpy(self.blocking, target, source, size)))
    }

    pub fn svm_fill(&mut self, target: Span, pattern: Span, size: usize) -> Result<()> {
        self.begin_fill(Work::Transfer("fill SVM", size));
        let target = target.holding(size)?;
        check(enqueue!(self, clEnqueueSVMMemFill(target, pattern.start(), pattern.len(), size)))
    }

    pub fn svm_map(&mut self, flags: u64, target: Span, size: usize) -> Result<()> {
        self.work = Work::Transfer("map SVM", size);
        let target = target.holding(size)?;
        check(enqueue!(self, clEnqueueSVMMap(self.blocking, flags, target, size)))
    }

    pub fn svm_unmap(&mut self, target: Span) -> Result<()> {
        self.work = Work::Transfer("unmap memory", 0);
        check(enqueue!(self, clEnqueueSVMUnmap(target.start())))
    }

    /// A size of zero stands for the whole allocation.
    pub fn svm_migrate(&mut self, parts: &[(Span, usize)], flags: u64) -> Result<()> {
        self.work = Work::Transfer("migrate memory", 0);
        let mut starts =
            parts.iter().map(|&(span, size)| Ok(span.holding(size)?.cast_const())).collect::<Result<Vec<_>>>()?;
        let sizes: Vec<usize> = parts.iter().map(|&(_, size)| size).collect();
        let starts = starts.as_mut_ptr();
        check(enqueue!(self, clEnqueueSVMMigrateMem(count(parts), starts, first(&sizes), flags)))
    }
}

pub fn flush(queue: Raw) -> Result<()> {
    // SAFETY: the module's promises.
    check(unsafe { cl!(clFlush(queue.0)) })
}
