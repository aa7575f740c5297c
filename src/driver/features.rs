//! What a device can do. A driver's dispatch table ends at its version, and some drivers abort in an optional
//! function that they lack, so these are checked before the call.

use super::info::Query;
use super::*;
use crate::error::refused;
use opencl_sys::*;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u32 {
        const V1_2 = 1;
        const V2_0 = 1 << 1;
        const V2_1 = 1 << 2;
        const V2_2 = 1 << 3;
        const V3_0 = 1 << 4;
        const IMAGES = 1 << 5;
        const SVM = 1 << 6;
        const PIPES = 1 << 7;
        const IL = 1 << 8;
        const SUB_GROUPS = 1 << 9;
        const DEVICE_QUEUES = 1 << 10;
        const HOST_TIMER = 1 << 11;
        /// The device works in the host's memory, so transfers need no staging and releases do not wait for it.
        const SHARES_HOST = 1 << 12;
    }
}

const NEEDS: [(Features, &str); 12] = [
    (Features::V1_2, "OpenCL 1.2"),
    (Features::V2_0, "OpenCL 2.0"),
    (Features::V2_1, "OpenCL 2.1"),
    (Features::V2_2, "OpenCL 2.2"),
    (Features::V3_0, "OpenCL 3.0"),
    (Features::IMAGES, "image support (optional since OpenCL 1.0)"),
    (Features::SVM, "OpenCL 2.0 with shared virtual memory"),
    (Features::PIPES, "OpenCL 2.0 with pipes"),
    (Features::IL, "OpenCL 2.1 with SPIR-V"),
    (Features::SUB_GROUPS, "OpenCL 2.1 with sub-groups"),
    (Features::DEVICE_QUEUES, "OpenCL 2.0 with on-device queues"),
    (Features::HOST_TIMER, "OpenCL 2.1 with a host timer"),
];

impl Features {
    /// The versions up to the one in a string such as `OpenCL 3.0 Vendor`.
    fn versions(text: &str) -> Self {
        let number = text.split_whitespace().nth(1).and_then(|word| word.split_once('.'));
        let version = number.and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
        [((1, 2), Self::V1_2), ((2, 0), Self::V2_0), ((2, 1), Self::V2_1), ((2, 2), Self::V2_2), ((3, 0), Self::V3_0)]
            .into_iter()
            .filter(|&(needed, _)| version >= Some::<(u32, u32)>(needed))
            .map(|(_, flag)| flag)
            .collect()
    }

    pub fn of_platform(platform: Raw) -> Result<Self> {
        let query = Query::of(Kind::Platform, platform);
        let version = query.text(CL_PLATFORM_VERSION)?;
        let mut features = Self::versions(&version);
        if features.contains(Self::V2_1) && query.scalar(CL_PLATFORM_HOST_TIMER_RESOLUTION, 8).unwrap_or(0) > 0 {
            features |= Self::HOST_TIMER;
        }
        Ok(features)
    }

    pub fn of_device(device: Raw, platform: Self) -> Result<Self> {
        let query = Query::of(Kind::Device, device);
        let versions = Self::versions(&query.text(CL_DEVICE_VERSION)?) & platform;
        let all_versions = Self::V1_2 | Self::V2_0 | Self::V2_1 | Self::V2_2 | Self::V3_0;
        let mut features = versions | (platform - all_versions);
        for (feature, since, name, size) in [
            (Self::IMAGES, Self::empty(), CL_DEVICE_IMAGE_SUPPORT, 4),
            (Self::SHARES_HOST, Self::empty(), CL_DEVICE_HOST_UNIFIED_MEMORY, 4),
            (Self::SVM, Self::V2_0, CL_DEVICE_SVM_CAPABILITIES, 8),
            (Self::PIPES, Self::V2_0, CL_DEVICE_MAX_PIPE_ARGS, 4),
            (Self::DEVICE_QUEUES, Self::V2_0, CL_DEVICE_MAX_ON_DEVICE_QUEUES, 4),
            (Self::SUB_GROUPS, Self::V2_1, CL_DEVICE_MAX_NUM_SUB_GROUPS, 4),
        ] {
            features.set(feature, versions.contains(since) && query.scalar(name, size).unwrap_or(0) > 0);
        }
        if versions.contains(Self::V2_1) && query.text(CL_DEVICE_IL_VERSION).is_ok_and(|text| text.contains("SPIR-V")) {
            features |= Self::IL;
        }
        Ok(features)
    }

    /// A context has an optional feature if any of its devices has, and the rest if all have.
    pub fn of_context(devices: impl Iterator<Item = Self>) -> Self {
        let optional = Self::IMAGES | Self::PIPES | Self::IL | Self::SUB_GROUPS | Self::DEVICE_QUEUES;
        devices.reduce(|a, b| (a & b) | ((a | b) & optional)).unwrap_or(Self::empty())
    }

    #[inline]
    pub fn require(self, needed: Self) -> Result<()> {
        if self.contains(needed) {
            return Ok(());
        }
        let names: Vec<_> = NEEDS.iter().filter(|(flag, _)| needed.contains(*flag)).map(|&(_, name)| name).collect();
        let why = format!("this call needs {}, which the device does not offer", names.join(" and "));
        Err(refused(opencl_sys::CL_INVALID_OPERATION, why))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_includes_those_before_it() {
        assert_eq!(Features::versions("OpenCL 1.2 (simulator)"), Features::V1_2);
        assert!(Features::versions("OpenCL 3.1 LINUX").contains(Features::V2_2 | Features::V3_0));
        assert_eq!(Features::versions("nonsense"), Features::empty());
    }

    #[test]
    fn a_context_has_the_lowest_version_and_any_optional_feature() {
        let devices = [Features::V1_2 | Features::IMAGES, Features::V1_2 | Features::V2_0];
        assert_eq!(Features::of_context(devices.into_iter()), Features::V1_2 | Features::IMAGES);
    }

    #[test]
    fn a_refusal_names_the_version() {
        assert!(Features::V1_2.require(Features::SVM).unwrap_err().to_string().contains("OpenCL 2.0"));
    }
}
