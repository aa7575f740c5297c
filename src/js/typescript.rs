//! Writes the TypeScript side of the boundary from the Rust side, so that the type checker holds `lib/` to it.

use super::Export;
use super::exchange::{self, Region};
use std::ffi::CString;
use std::fmt::Debug;

/// A type that crosses the boundary.
pub trait Typed {
    fn typescript() -> String;
}

macro_rules! typed {
    ($($type:ty => $name:literal),* $(,)?) => {$(
        impl $crate::js::typescript::Typed for $type {
            fn typescript() -> String {
                $name.into()
            }
        }
    )*};
}
pub(crate) use typed;

impl<T: Typed> Typed for Option<T> {
    fn typescript() -> String {
        format!("{} | undefined", T::typescript())
    }
}

impl<T: Typed> Typed for Vec<T> {
    fn typescript() -> String {
        format!("ReadonlyArray<{}>", T::typescript())
    }
}

impl<T: Typed, const N: usize> Typed for [T; N] {
    fn typescript() -> String {
        format!("readonly [{}]", vec![T::typescript(); N].join(", "))
    }
}

pub struct Parameter {
    pub name: &'static str,
    pub typescript: String,
    pub fits_register: bool,
}

pub struct Signature {
    pub doc: &'static [&'static str],
    pub parameters: Vec<Parameter>,
    pub result: String,
}

/// `snake_case` or `PascalCase` as `camelCase`.
fn camel_case(name: &str) -> String {
    let word = |(index, word): (usize, &str)| {
        let (first, rest) = word.split_at(word.len().min(1));
        (if index == 0 { first.to_lowercase() } else { first.to_uppercase() }) + rest
    };
    name.split('_').enumerate().map(word).collect()
}

/// A Rust name as JavaScript knows it, for Node-API.
pub fn c_name(name: &str) -> CString {
    CString::new(camel_case(name)).unwrap_or_default()
}

pub fn object(fields: &[(&str, String)]) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, type_)| format!("{}: {type_}", camel_case(name))).collect();
    format!("{{ {} }}", fields.join("; "))
}

fn branded(name: &str) -> String {
    format!("export type {name} = number & {{ readonly brand: '{name}' }};\n")
}

pub fn enumeration(name: &str, variants: &[impl Debug]) -> String {
    let constant = |(index, variant)| format!("{}: {index} as {name}", camel_case(&format!("{variant:?}")));
    let constants: Vec<_> = variants.iter().enumerate().map(constant).collect();
    format!("{}export const {name} = {{ {} }} as const;\n", branded(name), constants.join(", "))
}

fn list<'a>(parameters: impl Iterator<Item = &'a Parameter>, with_types: bool) -> String {
    let one =
        |it: &Parameter| camel_case(it.name) + &if with_types { format!(": {}", it.typescript) } else { "".into() };
    parameters.map(one).collect::<Vec<_>>().join(", ")
}

/// A quick function is wrapped in one that puts its numbers in the registers and fetches its answer.
fn wrapper(name: &str, Signature { parameters, result, .. }: &Signature) -> String {
    let numbers = parameters.iter().filter(|it| it.fits_register).enumerate();
    let stores: String =
        numbers.map(|(index, it)| format!("registers[{index}] = {};\n", camel_case(it.name))).collect();
    let (all, others) = (list(parameters.iter(), true), list(parameters.iter().filter(|it| !it.fits_register), false));
    let answer = if result == "void" { String::new() } else { format!("return registers[0] as {result};\n") };
    format!("export function {name}({all}): {result} {{\n{stores}native.{name}({others});\n{answer}}}\n\n")
}

/// The name and the text of each generated file.
pub fn files<S>(exports: &[Export<S>], shared_types: &[String]) -> Vec<(String, String)> {
    const HEADING: &str = "// Generated from src/bindings by `npm run build`.\n\n";
    let (mut methods, mut wrappers) = (String::new(), String::new());
    for export in exports {
        let (name, signature) = (camel_case(export.name), (export.signature)());
        let doc =
            if signature.doc.is_empty() { String::new() } else { format!("/**{} */\n", signature.doc.join("\n *")) };
        let passed = list(signature.parameters.iter().filter(|it| !(export.is_quick && it.fits_register)), true);
        if export.is_quick {
            methods += &format!("/** Call this through `quick.ts`. */\n{name}({passed}): void;\n");
            wrappers += &(doc + &wrapper(&name, &signature));
        } else {
            methods += &format!("{doc}{name}({passed}): {};\n", signature.result);
        }
    }
    let region = |(name, Region { start, bytes })| format!("{name}: {{ start: {start}, bytes: {bytes} }},\n");
    let natives = format!(
        "{HEADING}{}{}\n{}\nexport const EXCHANGE_BYTES = {};\nexport const EXCHANGE_REGIONS = {{\n{}}} as const;\n\n\
         export interface Natives {{\n{methods}}}\n",
        branded("Id"),
        branded("Ticket"),
        shared_types.join("\n"),
        exchange::BYTES,
        exchange::REGIONS.map(region).concat(),
    );
    let words: std::collections::BTreeSet<_> = wrappers.split(|it: char| !it.is_alphanumeric()).collect();
    let used: Vec<_> = words.into_iter().filter(|word| natives.contains(&branded(word))).collect();
    let quick = format!(
        "{HEADING}import {{ native }} from './addon.js';\nimport type {{ {} }} from './natives.js';\n\
         import {{ registers }} from './exchange.js';\n\n{wrappers}",
        used.join(", ")
    );
    vec![("natives.ts".into(), natives), ("quick.ts".into(), quick)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_camel_case() {
        assert_eq!(["create_sub_buffer", "WorkGroup", "id"].map(camel_case), ["createSubBuffer", "workGroup", "id"]);
    }

    #[test]
    fn a_quick_function_passes_only_what_fits_no_register() {
        let parameter =
            |name, typescript: &str, fits_register| Parameter { name, typescript: typescript.into(), fits_register };
        let parameters = vec![parameter("handle", "object", false), parameter("context", "Id", true)];
        assert_eq!(
            wrapper("make", &Signature { doc: &[], parameters, result: "Id".into() }),
            "export function make(handle: object, context: Id): Id {\nregisters[0] = context;\nnative.make(handle);\n\
             return registers[0] as Id;\n}\n\n"
        );
    }
}
