//! Buffers, images, pipes and shared virtual memory.

use super::layout::{ImageShape, Triple};
use super::*;
use opencl_sys::{CL_BUFFER_CREATE_TYPE_REGION, cl_buffer_region, cl_image_desc, cl_image_format};
use opencl3::memory;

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
    // SAFETY: the module's promises; the region is what this creation type reads.
    made(Kind::Mem, unsafe { memory::create_sub_buffer(buffer.0, flags, CL_BUFFER_CREATE_TYPE_REGION, region) })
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

impl ImageRequest {
    pub fn shape(&self) -> Result<ImageShape> {
        ImageShape::new(self.image_type, layout::pixel_size(self.order, self.data_type)?, self.size, self.layers)
    }

    pub fn storage(&self) -> Result<usize> {
        self.shape()?.storage(self.row_pitch, self.slice_pitch)
    }
}

pub fn create_image(
    context: Raw,
    flags: u64,
    image: &ImageRequest,
    host: Option<Span>,
    with_properties: bool,
) -> Result<Owned> {
    let host = host_pointer(host, image.storage()?)?;
    let format = cl_image_format { image_channel_order: image.order, image_channel_data_type: image.data_type };
    let description = cl_image_desc {
        image_type: image.image_type,
        image_width: image.size[0],
        image_height: image.size[1],
        image_depth: image.size[2],
        image_array_size: image.layers,
        image_row_pitch: image.row_pitch,
        image_slice_pitch: image.slice_pitch,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: image.source.unwrap_or(Raw::NULL).0,
    };
    // SAFETY: the module's promises; `host` is null or holds the whole image.
    made(Kind::Mem, unsafe {
        if with_properties {
            memory::create_image_with_properties(context.0, ptr::null(), flags, &format, &description, host)
        } else {
            memory::create_image(context.0, flags, &format, &description, host)
        }
    })
}

/// Pairs of channel order and data type.
pub fn supported_image_formats(context: Raw, flags: u64, image_type: u32) -> Result<Vec<(u32, u32)>> {
    let formats = memory::get_supported_image_formats(context.0, flags, image_type)?;
    Ok(formats.iter().map(|format| (format.image_channel_order, format.image_channel_data_type)).collect())
}

pub fn create_pipe(context: Raw, flags: u64, packet_size: u32, packets: u32) -> Result<Owned> {
    // SAFETY: the module's promises.
    made(Kind::Mem, unsafe { memory::create_pipe(context.0, flags, packet_size, packets) })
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
