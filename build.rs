use std::env::var;

fn main() {
    napi_build::setup();
    // `cfg(elf64)` holds where the addon can read the tables of the process's shared libraries.
    println!("cargo::rustc-check-cfg=cfg(elf64)");
    if var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux")
        && var("CARGO_CFG_TARGET_POINTER_WIDTH").is_ok_and(|bits| bits == "64")
    {
        println!("cargo::rustc-cfg=elf64");
    }
}
