//! Buffers, images, pipes and shared virtual memory.

use super::info::Query;
use super::layout::{ImageShape, Triple};
use super::quirks::Quirks;
use super::*;
use crate::error::ensure;
use opencl_sys::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_IMAGE_ELEMENT_SIZE, CL_KERNEL_EXEC_INFO_SVM_PTRS, CL_MEM_OBJECT_IMAGE1D,
    CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR, CL_MEM_WRITE_ONLY,
    cl_buffer_region, cl_image_desc, cl_image_format,
};

fn host_pointer(host: Option<Span>, bytes: usize) -> Result<*mut c_void> {
    host.map_or(Ok(ptr::null_mut()), |span| span.holding(bytes))
}

/// `with_properties` chooses the OpenCL 3.0 function. Core OpenCL defines no property, so the list is always null.
#[inline]
pub fn create_buffer(
    context: Raw,
    flags: u64,
    size: usize,
    host: Option<Span>,
    with_properties: bool,
) -> Result<Owned> {
    let host = host_pointer(host, size)?;
    created(Kind::Mem, |status| {
        // SAFETY: the module's promises; `host` is null or has `size` bytes.
        Ok(unsafe {
            if with_properties {
                cl!(clCreateBufferWithProperties(context.0, ptr::null(), flags, size, host, status))
            } else {
                cl!(clCreateBuffer(context.0, flags, size, host, status))
            }
        })
    })
}

pub fn create_sub_buffer(buffer: Raw, flags: u64, origin: usize, size: usize) -> Result<Owned> {
    let region = cl_buffer_region { origin, size };
    let region = (&raw const region).cast();
    created(Kind::Mem, |status| {
        // SAFETY: the module's promises; the region is what this creation type reads.
        Ok(unsafe { cl!(clCreateSubBuffer(buffer.0, flags, CL_BUFFER_CREATE_TYPE_REGION, region, status)) })
    })
}

pub struct ImageRequest {
    pub order: u32,
    pub data_type: u32,
    pub image_type: u32,
    pub size: Triple,
    pub layers: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    /// The buffer or image whose memory the new image shares.
    pub source: Option<Raw>,
}

/// What a pixel of an irregular format counts for in the accounts of memory.
const ESTIMATED_PIXEL: usize = 2;

impl ImageRequest {
    /// The shape, and the bytes that the image takes. The driver is asked about a format that only it knows.
    pub fn measure(&self, context: Raw, flags: u64) -> Result<(ImageShape, usize)> {
        let is_regular = layout::is_regular(self.order, self.data_type);
        let access = flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
        let access = if access == 0 { CL_MEM_READ_WRITE } else { access };
        let is_listed = || {
            supported_image_formats(context, access, self.image_type)
                .is_ok_and(|formats| formats.contains(&(self.order, self.data_type)))
        };
        let pixel = match layout::pixel_size(self.order, self.data_type) {
            Ok(pixel) if layout::may_be_padded(self.order) && is_listed() => {
                Some(self.ask_pixel_size(context, access)?.unwrap_or(pixel))
            }
            Ok(pixel) => Some(pixel),
            Err(unknown) if !is_listed() => return Err(unknown),
            Err(_) if is_regular => self.ask_pixel_size(context, access)?,
            Err(_) => None,
        };
        let shape = ImageShape::new(self.image_type, pixel.unwrap_or(ESTIMATED_PIXEL), self.size, self.layers)?;
        let bytes = shape.storage(self.row_pitch, self.slice_pitch)?;
        Ok((ImageShape { is_regular: pixel.is_some(), ..shape }, bytes))
    }

    /// Only an image can be asked for the size of its pixels, so this makes a tiny one with no host data.
    fn ask_pixel_size(&self, context: Raw, access: u64) -> Result<Option<usize>> {
        let on_buffer = self.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
        let tiny = Self {
            image_type: if on_buffer { CL_MEM_OBJECT_IMAGE1D } else { self.image_type },
            size: self.size.map(|side| side.min(2)),
            layers: self.layers.min(1),
            row_pitch: 0,
            slice_pitch: 0,
            source: None,
            ..*self
        };
        let image = create_image(context, access, &tiny, None, false, Quirks::empty())?;
        let pixel = Query::Image(image.raw()).scalar(CL_IMAGE_ELEMENT_SIZE, 8);
        image.release()?;
        Ok(Some(pixel? as usize).filter(|&pixel| pixel > 0))
    }
}

/// Host data comes with the shape that `measure` gave for this request.
pub fn create_image(
    context: Raw,
    flags: u64,
    image: &ImageRequest,
    host: Option<(Span, ImageShape)>,
    with_properties: bool,
    quirks: Quirks,
) -> Result<Owned> {
    let ImageRequest { mut row_pitch, mut slice_pitch, .. } = *image;
    let mut packed = Vec::<u8>::new();
    let mut start = ptr::null_mut();
    if let Some((span, shape)) = host {
        start = span.holding(shape.storage(row_pitch, slice_pitch)?)?;
        if quirks.contains(Quirks::TAKES_LAYERS_FOR_ROWS) {
            row_pitch = shape.row_pitch_as_layers(row_pitch, slice_pitch);
        }
        let heeded_row = if quirks.contains(Quirks::IGNORES_PITCHES_AT_CREATION) { 0 } else { row_pitch };
        if quirks.intersects(Quirks::IGNORES_PITCHES_AT_CREATION | Quirks::IGNORES_SLICE_PITCH_AT_CREATION)
            && !shape.rows(row_pitch, slice_pitch).eq(shape.rows(heeded_row, 0))
        {
            ensure!(
                flags & CL_MEM_USE_HOST_PTR == 0,
                CL_INVALID_OPERATION,
                "this driver cannot use host memory with these gaps; copy it with MEM_COPY_HOST_PTR"
            );
            // SAFETY: the span's bytes can be read during the call.
            let bytes = unsafe { std::slice::from_raw_parts(start.cast::<u8>(), span.len()) };
            shape.rows(row_pitch, slice_pitch).for_each(|row| packed.extend(&bytes[row]));
            start = packed.as_mut_ptr().cast();
            row_pitch = 0;
            slice_pitch = 0;
        }
    }
    let format = cl_image_format { image_channel_order: image.order, image_channel_data_type: image.data_type };
    let description = cl_image_desc {
        image_type: image.image_type,
        image_width: image.size[0],
        image_height: image.size[1],
        image_depth: image.size[2],
        image_array_size: image.layers,
        image_row_pitch: row_pitch,
        image_slice_pitch: slice_pitch,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: image.source.unwrap_or(Raw::NULL).0,
    };
    created(Kind::Mem, |status| {
        // SAFETY: the module's promises; `start` is null or holds the whole image.
        Ok(unsafe {
            if with_properties {
                cl!(clCreateImageWithProperties(context.0, ptr::null(), flags, &format, &description, start, status))
            } else {
                cl!(clCreateImage(context.0, flags, &format, &description, start, status))
            }
        })
    })
}

/// Pairs of channel order and data type.
pub fn supported_image_formats(context: Raw, flags: u64, image_type: u32) -> Result<Vec<(u32, u32)>> {
    let ask = |length, formats, found| {
        // SAFETY: the module's promises; there is room for `length` formats.
        check(unsafe { cl!(clGetSupportedImageFormats(context.0, flags, image_type, length, formats, found)) })
    };
    let mut length = 0;
    ask(0, ptr::null_mut(), &raw mut length)?;
    let mut formats = vec![cl_image_format { image_channel_order: 0, image_channel_data_type: 0 }; length as usize];
    if length > 0 {
        ask(length, formats.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(formats.iter().map(|format| (format.image_channel_order, format.image_channel_data_type)).collect())
}

pub fn create_pipe(context: Raw, flags: u64, packet_size: u32, packets: u32) -> Result<Owned> {
    created(Kind::Mem, |status| {
        // SAFETY: the module's promises.
        Ok(unsafe { cl!(clCreatePipe(context.0, flags, packet_size, packets, ptr::null(), status)) })
    })
}

/// Empties a kernel's set of indirect SVM pointers. A driver that refuses an empty list is given one null pointer.
pub fn clear_indirect_svm(kernel: Raw) -> Result<()> {
    let nothing = [ptr::null::<c_void>()];
    let set = |size, list: *const c_void| {
        // SAFETY: the module's promises; `list` has `size` bytes.
        check(unsafe { cl!(clSetKernelExecInfo(kernel.0, CL_KERNEL_EXEC_INFO_SVM_PTRS, size, list)) })
    };
    let list = nothing.as_ptr().cast();
    set(0, ptr::null()).or_else(|_| set(0, list)).or_else(|_| set(size_of_val(&nothing), list))
}

/// `clSVMAlloc` has no status, so the caller rules out bad arguments and null is taken for a lack of memory.
pub fn svm_alloc(context: Raw, flags: u64, size: usize, alignment: u32) -> Result<(Owned, DriverMemory)> {
    // SAFETY: the module's promises.
    let start = unsafe { cl!(clSVMAlloc(context.0, flags, size, alignment)) };
    if start.is_null() {
        return Err(CL_MEM_OBJECT_ALLOCATION_FAILURE.into());
    }
    Ok((Owned::created(Kind::Svm, Raw(start)), DriverMemory { start, len: size }))
}
