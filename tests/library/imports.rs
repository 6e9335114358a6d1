//! Finds which source file uses which, from the paths in its `use` trees, its code and its macros.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path. A module's path begins with `crate`.
type Path = Vec<String>;

/// One crate's modules, by their paths. Test code is left out.
pub struct Crate(BTreeMap<Path, Module>);

#[derive(Default)]
struct Module {
    /// Every path in the file, as it is written.
    paths: Vec<Path>,
    /// The paths that the file's `use` lines import, by their local names.
    names: BTreeMap<String, Path>,
    /// Whether the file holds only `mod` and `use` lines. Such a file re-exports names and uses
    /// none.
    is_index: bool,
}

impl Crate {
    /// `read` gives a file's text, by its path inside `src`.
    pub fn new(read: impl Fn(&str) -> Option<String>) -> Self {
        let (mut modules, mut waiting) = (BTreeMap::new(), vec![vec!["crate".to_owned()]]);
        while let Some(path) = waiting.pop() {
            let stem = if path.len() == 1 { "lib".to_owned() } else { path[1..].join("/") };
            let text = read(&format!("{stem}.rs")).or_else(|| read(&format!("{stem}/mod.rs")));
            let items = items(text.unwrap_or_else(|| panic!("no {stem}")).parse().unwrap());
            let mut module = Module { is_index: true, ..Module::default() };
            for item in &items {
                match &Vec::from_iter(item.iter().map(ToString::to_string))[..] {
                    [word, name, end] if word == "mod" && end == ";" => {
                        waiting.push([&path[..], std::slice::from_ref(name)].concat());
                    }
                    [word, ..] if word == "use" => module.add_use(&item[1..], &[]),
                    [word, ..] => {
                        module.is_index &= word == "mod";
                        module.add_inline(item);
                    }
                    [] => {}
                }
            }
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// The modules that each one uses, with re-exports followed to where the item is defined.
    pub fn uses(&self) -> BTreeMap<String, BTreeSet<String>> {
        let name = |path: &Path| path[1..].join("::");
        let uses = |(from, module): (&Path, &Module)| {
            let paths = module.paths.iter().filter(|_| !module.is_index);
            let used = paths.filter_map(|path| self.resolve(from, path));
            (
                name(from),
                used.filter(|to| to != from && !self.0[to].is_index).map(|to| name(&to)).collect(),
            )
        };
        self.0.iter().map(uses).collect()
    }

    /// The module that defines what `path` names in the module `from`, if it is in this crate.
    fn resolve(&self, from: &Path, path: &[String]) -> Option<Path> {
        let Some((first, rest)) = path.split_first() else { return Some(from.clone()) };
        let child = [&from[..], std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[from].names.get(first)) {
            ("crate", _) => self.resolve(&from[..1].to_vec(), rest),
            ("super", _) => self.resolve(&from[..from.len() - 1].to_vec(), rest),
            ("self", _) => self.resolve(from, rest),
            // A function may have the name of its module, and its path then ends there.
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            (_, Some(used)) if used[0] != *first => self.resolve(from, &[used, rest].concat()),
            _ => Some(from.clone()),
        }
    }
}

impl Module {
    fn add_use(&mut self, tokens: &[TokenTree], prefix: &[String]) {
        for tree in tokens.split(|token| [",", ";"].contains(&&*token.to_string())) {
            let words = tree.iter().filter(|token| matches!(token, TokenTree::Ident(_)));
            let words =
                words.map(ToString::to_string).filter(|word| prefix.is_empty() || word != "self");
            let mut path: Path = prefix.iter().cloned().chain(words).collect();
            match tree.last() {
                None => {}
                Some(TokenTree::Group(group)) => {
                    self.add_use(&Vec::from_iter(group.stream()), &path)
                }
                Some(_) => {
                    let name = path[path.len() - 1].clone();
                    path.truncate(path.iter().position(|word| word == "as").unwrap_or(path.len()));
                    self.names.insert(name, path.clone());
                    self.paths.push(path);
                }
            }
        }
    }

    fn add_inline(&mut self, tokens: &[TokenTree]) {
        let is =
            |at: usize, text: &str| tokens.get(at).is_some_and(|token| token.to_string() == text);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let start = at;
            at += 1;
            if let TokenTree::Group(group) = token {
                // The path in `pub(in ...)` does not count as a use.
                if !group.to_string().starts_with("(in ") {
                    self.add_inline(&Vec::from_iter(group.stream()));
                }
            } else if is(start, "use") && !is(at, "<") {
                at = (at..).find(|&end| is(end, ";")).unwrap();
                self.add_use(&tokens[start + 1..at], &[]);
            } else if matches!(token, TokenTree::Ident(_)) {
                while is(at, ":") && is(at + 1, ":") {
                    at += 3;
                }
                let path: Path =
                    tokens[start..at].iter().step_by(3).map(ToString::to_string).collect();
                self.paths.extend((path.len() > 1).then_some(path));
            }
        }
    }
}

/// A file's items without their attributes and visibility. Items that are only for tests are left
/// out.
pub fn items(file: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut items, mut item, mut is_test) = (Vec::new(), Vec::<TokenTree>::new(), false);
    for token in file {
        let text = token.to_string();
        let delimiter =
            if let TokenTree::Group(group) = &token { Some(group.delimiter()) } else { None };
        if item.is_empty() && (delimiter.is_some() || ["#", "!", "pub"].contains(&&*text)) {
            is_test |= text.starts_with("[cfg") && text.contains("test");
            continue;
        }
        item.push(token);
        if text == ";" || (delimiter == Some(Delimiter::Brace) && item[0].to_string() != "use") {
            items.extend((!is_test).then(|| item.clone()));
            (item, is_test) = (Vec::new(), false);
        }
    }
    items.retain(|item| item.len() > 1);
    items
}

#[test]
fn grouped_renamed_inline_and_re_exported_uses_are_all_seen() {
    let files = BTreeMap::from([
        ("lib.rs", "mod a; mod b; mod c; mod d; mod e; pub use b::Far;"),
        (
            "a.rs",
            "use std::fmt; use crate::{Far, c::{self as other}};
             fn f() { vec![super::d::g()]; } // crate::e::E
             #[cfg(test)] mod tests { use crate::e::E; }",
        ),
        ("b/mod.rs", "mod inner; pub use inner::Far;"),
        ("b/inner.rs", "pub struct Far;"),
        ("c.rs", "fn f() { use crate::{e::E}; }"),
        ("d.rs", "pub fn g() {}"),
        ("e.rs", "pub struct E;"),
    ]);
    let uses = Crate::new(|name| files.get(name).map(ToString::to_string)).uses();
    assert_eq!(Vec::from_iter(&uses["a"]), ["b::inner", "c", "d"]);
    assert_eq!(Vec::from_iter(&uses["c"]), ["e"]);
}
