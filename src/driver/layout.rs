//! How many bytes a rectangle or an image covers. No call to the driver, and no arithmetic that can wrap.

use crate::error::{Result, ensure, out_of_range, refused};
use opencl_sys::*;
use std::ops::Range;

pub type Triple = [usize; 3];

/// Where a rectangle lies in linear memory. A pitch of zero means tightly packed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub origin: Triple,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Placement {
    /// One past the last byte of `region`, whose width is in bytes.
    pub fn end(&self, region: Triple) -> Result<usize> {
        ensure!(!region.contains(&0), CL_INVALID_VALUE, "no side of the region may be 0");
        let [width, height, depth] = region.map(|side| side as u128);
        let [x, y, z] = self.origin.map(|offset| offset as u128);
        let row = if self.row_pitch == 0 { width } else { self.row_pitch as u128 };
        ensure!(row >= width, CL_INVALID_VALUE, "the row pitch {row} is less than a row's {width} bytes");
        let slice = if self.slice_pitch == 0 { row * height } else { self.slice_pitch as u128 };
        ensure!(slice >= row * height, CL_INVALID_VALUE, "the slice pitch {slice} is less than {height} rows");
        let end = slice.saturating_mul(z + depth - 1).saturating_add(row.saturating_mul(y + height - 1));
        usize::try_from(end.saturating_add(x + width)).map_err(|_| out_of_range("the region is larger than any memory"))
    }
}

const UNORM_INT24: u32 = 0x10DF;
const DEPTH_STENCIL: u32 = 0x10BE;
/// The four orders of packed YUV, in which two pixels share four bytes.
const PACKED_YUV: std::ops::RangeInclusive<u32> = 0x4076..=0x4079;

/// The channels of a pixel, for the orders that lay pixels out one after another.
#[allow(non_upper_case_globals, reason = "the names are OpenCL's")]
fn channels(order: u32) -> Option<usize> {
    match order {
        CL_R | CL_A | CL_INTENSITY | CL_LUMINANCE | CL_DEPTH => Some(1),
        CL_RG | CL_RA | CL_Rx | DEPTH_STENCIL => Some(2),
        CL_RGB | CL_sRGB | CL_RGx => Some(3),
        CL_RGBA | CL_BGRA | CL_ARGB | CL_ABGR | CL_RGBx | CL_sRGBA | CL_sBGRA | CL_sRGBx => Some(4),
        _ => PACKED_YUV.contains(&order).then_some(2),
    }
}

/// Whether an image is known to be rows of pixels of whole bytes. One with planes, or with packed bits, is not.
pub fn is_regular(order: u32, data_type: u32) -> bool {
    channels(order).is_some() && !matches!(data_type, CL_UNSIGNED_INT_RAW10_EXT | CL_UNSIGNED_INT_RAW12_EXT)
}

/// Whether drivers differ on the padding in a pixel of this order, so that [`pixel_size`] is not the last word.
pub fn may_be_padded(order: u32) -> bool {
    [CL_Rx, CL_RGx, CL_RGBx, CL_sRGBx, CL_RGB, CL_sRGB].contains(&order)
}

/// The bytes of one pixel. A stencil beside a float is padded to a float's size.
pub fn pixel_size(order: u32, data_type: u32) -> Result<usize> {
    let unknown = |what| refused(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, format!("the format's {what} is not known"));
    let channels = channels(order).ok_or_else(|| unknown("channel_order"))?;
    Ok(match data_type {
        CL_SNORM_INT8 | CL_UNORM_INT8 | CL_SIGNED_INT8 | CL_UNSIGNED_INT8 => channels,
        CL_SNORM_INT16 | CL_UNORM_INT16 | CL_SIGNED_INT16 | CL_UNSIGNED_INT16 | CL_HALF_FLOAT => 2 * channels,
        CL_UNSIGNED_INT10X6_EXT | CL_UNSIGNED_INT12X4_EXT | CL_UNSIGNED_INT14X2_EXT => 2 * channels,
        CL_UNORM_INT10X6_EXT | CL_UNORM_INT12X4_EXT | CL_UNORM_INT14X2_EXT => 2 * channels,
        CL_SIGNED_INT32 | CL_UNSIGNED_INT32 | CL_FLOAT => 4 * channels,
        CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 => 2,
        CL_UNORM_INT_101010 | CL_UNORM_INT_101010_2 | CL_UNORM_INT_2_101010_EXT | UNORM_INT24 => 4,
        _ => return Err(unknown("channel_data_type")),
    })
}

/// An image's geometry, in the coordinates that commands use: an array's index is the axis after its last.
#[derive(Clone, Copy, Debug)]
pub struct ImageShape {
    pub image_type: u32,
    pub pixel: usize,
    pub sides: Triple,
    /// See [`is_regular`]. Without it, `pixel` is only an estimate.
    pub is_regular: bool,
}

impl ImageShape {
    pub fn new(image_type: u32, pixel: usize, [width, height, depth]: Triple, layers: usize) -> Result<Self> {
        let sides = match image_type {
            CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE1D_BUFFER => [width, 1, 1],
            CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, layers, 1],
            CL_MEM_OBJECT_IMAGE2D => [width, height, 1],
            CL_MEM_OBJECT_IMAGE2D_ARRAY => [width, height, layers],
            CL_MEM_OBJECT_IMAGE3D => [width, height, depth],
            _ => {
                return Err(refused(
                    CL_INVALID_IMAGE_DESCRIPTOR,
                    "type must be one of the MEM_OBJECT_IMAGE* constants",
                ));
            }
        };
        ensure!(!sides.contains(&0), CL_INVALID_IMAGE_SIZE, "no side of an image may be 0, got {sides:?}");
        Ok(Self { image_type, pixel, sides, is_regular: true })
    }

    pub fn check_regular(&self) -> Result<()> {
        ensure!(
            self.is_regular,
            CL_INVALID_OPERATION,
            "the layout of this format is not known, so its bytes cannot be counted; read and write it in a kernel"
        );
        Ok(())
    }

    pub fn check(&self, origin: Triple, region: Triple) -> Result<()> {
        let fits = |axis: usize| region[axis] > 0 && origin[axis].saturating_add(region[axis]) <= self.sides[axis];
        let sides = self.sides;
        ensure!(
            (0..3).all(fits),
            CL_INVALID_VALUE,
            "region {region:?} at {origin:?} is not within the image, {sides:?}"
        );
        Ok(())
    }

    /// The host bytes that `region` covers.
    pub fn extent(&self, region: Triple, row_pitch: usize, slice_pitch: usize) -> Result<usize> {
        self.check_regular()?;
        let [width, height, depth] = region;
        let width = width.saturating_mul(self.pixel);
        let placement = Placement { origin: [0; 3], row_pitch, slice_pitch };
        match self.image_type {
            // The layers of a 1D array lie a slice pitch apart.
            CL_MEM_OBJECT_IMAGE1D_ARRAY => placement.end([width, 1, height]),
            _ => placement.end([width, height, depth]),
        }
    }

    /// A row pitch that means the same, and that also suits PoCL and others, which take the layers of a 1D array for rows.
    pub fn row_pitch_as_layers(&self, row_pitch: usize, slice_pitch: usize) -> usize {
        if self.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY { row_pitch.max(slice_pitch) } else { row_pitch }
    }

    /// Where each row of the whole image lies in host data with these pitches, which `storage` has accepted.
    pub fn rows(&self, row_pitch: usize, slice_pitch: usize) -> impl Iterator<Item = Range<usize>> {
        let [width, height, depth] = self.sides;
        let bytes = width * self.pixel;
        let row = self.row_pitch_as_layers(row_pitch, slice_pitch).max(bytes);
        let slice = slice_pitch.max(row * height);
        let starts = (0..depth).flat_map(move |z| (0..height).map(move |y| z * slice + y * row));
        starts.map(move |start| start..start + bytes)
    }

    /// The host bytes that OpenCL may touch when it makes the image: the padding of the last row and slice too.
    pub fn storage(&self, row_pitch: usize, slice_pitch: usize) -> Result<usize> {
        let extent = self.extent(self.sides, row_pitch, slice_pitch)?;
        let [_, height, depth] = self.sides;
        let layers = if self.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth };
        Ok(extent.max(row_pitch.saturating_mul(height).saturating_mul(depth)).max(slice_pitch.saturating_mul(layers)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_ends_at_its_last_byte_not_its_last_row() {
        let placement = Placement { origin: [2, 1, 1], row_pitch: 10, slice_pitch: 100 };
        assert_eq!(placement.end([4, 3, 2]).unwrap(), 2 * 100 + 3 * 10 + 6);
        assert_eq!(Placement::default().end([4, 3, 2]).unwrap(), 24);
    }

    #[test]
    fn sizes_that_would_wrap_are_refused() {
        assert!(Placement::default().end([1 << 53; 3]).is_err());
        assert!(Placement { origin: [0, 0, 1 << 40], row_pitch: 0, slice_pitch: 1 << 40 }.end([1; 3]).is_err());
    }

    #[test]
    fn pitches_smaller_than_the_region_are_refused() {
        assert!(Placement { row_pitch: 3, ..Default::default() }.end([4, 1, 1]).is_err());
        assert!(Placement { slice_pitch: 7, ..Default::default() }.end([4, 2, 1]).is_err());
    }

    #[test]
    fn a_1d_array_steps_by_its_slice_pitch() {
        let shape = ImageShape::new(CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, [8, 0, 0], 3).unwrap();
        assert_eq!(shape.extent([8, 3, 1], 0, 64).unwrap(), 2 * 64 + 32);
        assert_eq!(shape.storage(0, 64).unwrap(), 3 * 64);
    }

    #[test]
    fn packed_formats_have_one_size_for_all_channels() {
        assert_eq!(pixel_size(CL_RGB, CL_UNORM_SHORT_565).unwrap(), 2);
        assert_eq!(pixel_size(CL_RGBA, CL_FLOAT).unwrap(), 16);
        assert_eq!(pixel_size(DEPTH_STENCIL, CL_FLOAT).unwrap(), 8);
        assert_eq!(pixel_size(DEPTH_STENCIL, UNORM_INT24).unwrap(), 4);
        assert!(pixel_size(1, CL_FLOAT).is_err());
    }
}
