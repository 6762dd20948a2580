//! No crate has an import cycle between its top-level modules. Test code may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Item;

/// For each top-level module, the names of the crate's root that it uses, and a file that does.
type Imports = BTreeMap<String, BTreeMap<String, PathBuf>>;

fn parse(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|why| panic!("{}: {why}", file.display()));
    let parsed = syn::parse_file(&text);
    parsed
        .unwrap_or_else(|why| panic!("{}: {why}", file.display()))
        .items
}

fn is_for_tests(item: &Item) -> bool {
    let text = item
        .to_token_stream()
        .into_iter()
        .take_while(|token| !matches!(token, TokenTree::Ident(_)));
    let attributes = TokenStream::from_iter(text).to_string().replace(' ', "");
    attributes.contains("#[cfg(test)]") || attributes.contains("#[cfg(all(test,")
}

/// The names that paths in `tokens` take from the root, which is `depth` modules further up.
fn root_names(tokens: TokenStream, depth: usize, names: &mut Vec<String>) {
    let (mut supers, mut is_at_root, mut colons) = (0, false, 0);
    for token in tokens {
        let follows_root = is_at_root && colons == 2;
        match &token {
            TokenTree::Punct(punct) if punct.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) if follows_root => names.push(name.to_string()),
            TokenTree::Punct(punct) if follows_root => names.push(punct.to_string()),
            TokenTree::Group(group) if follows_root => {
                let items = Vec::from_iter(group.stream());
                let items = items.split(|token| token.to_string() == ",");
                names.extend(items.filter_map(|item| Some(item.first()?.to_string())));
            }
            TokenTree::Group(group) => root_names(group.stream(), depth, names),
            _ => {}
        }
        let word = match token {
            TokenTree::Ident(word) => word.to_string(),
            _ => String::new(),
        };
        supers = if word == "super" { supers + 1 } else { 0 };
        (is_at_root, colons) = (word == "crate" || supers == depth, 0);
    }
}

/// `folder` has the files of the modules that `items` declare.
fn walk(items: Vec<Item>, (file, folder): (&Path, &Path), path: &[String], all: &mut Imports) {
    for item in items.into_iter().filter(|item| !is_for_tests(item)) {
        if let Item::Mod(module) = item {
            let name = module.ident.to_string();
            let (inner, path) = (folder.join(&name), [path, &[name]].concat());
            all.entry(path[0].clone()).or_default();
            let flat = Some(inner.with_extension("rs")).filter(|file| file.exists());
            let own = flat.unwrap_or(inner.join("mod.rs"));
            let attributes = module
                .attrs
                .iter()
                .flat_map(|it| words(it.to_token_stream()));
            let attributes = Vec::from_iter(attributes);
            let named = attributes.windows(3).filter(|it| it[0] == "path");
            let mut files = Vec::from_iter(named.map(|it| folder.join(it[2].trim_matches('"'))));
            files.extend(files.is_empty().then_some(own));
            match module.content {
                Some((_, items)) => walk(items, (file, &inner), &path, all),
                None => files.iter().for_each(|it| {
                    let folder = it.parent().filter(|_| it.ends_with("mod.rs"));
                    walk(parse(it), (it, folder.unwrap_or(&inner)), &path, all);
                }),
            }
        } else if let Some(top) = path.first() {
            let mut names = Vec::new();
            root_names(item.to_token_stream(), path.len(), &mut names);
            let uses = names.into_iter().map(|name| (name, file.to_owned()));
            all.entry(top.clone()).or_default().extend(uses);
        }
    }
}

fn words(tokens: TokenStream) -> Vec<String> {
    let of = |token| match token {
        TokenTree::Group(group) => words(group.stream()),
        other => vec![other.to_string()],
    };
    tokens.into_iter().flat_map(of).collect()
}

/// With each name that the root imports replaced by the module that it comes from.
fn imports(root: &Path) -> Imports {
    let mut all = Imports::new();
    walk(parse(root), (root, root.parent().unwrap()), &[], &mut all);
    let mut origins = Vec::new();
    for item in parse(root) {
        if let Item::Use(import) = item {
            let mut words = words(import.tree.to_token_stream());
            words.retain(|word| !["crate", "self", ":"].contains(&word.as_str()));
            origins.push((words.remove(0), words));
        }
    }
    let resolve = |name: &String| {
        let has_it = |names: &Vec<String>| name == "*" || names.contains(name);
        let mut modules = Vec::from_iter(origins.iter().filter(|it| has_it(&it.1)).map(|it| &it.0));
        modules.extend(all.keys().filter(|module| name == *module));
        modules
    };
    let edges = |(from, uses): (&String, &BTreeMap<String, PathBuf>)| {
        let each = uses.iter().flat_map(|(name, file)| {
            let modules = resolve(name).into_iter();
            modules.map(move |module| (module.clone(), file.clone()))
        });
        let others = each.filter(|(module, _)| module != from && all.contains_key(module));
        (from.clone(), others.collect())
    };
    all.iter().map(edges).collect()
}

/// The imports that are part of a cycle.
fn cycles(root: &Path) -> Vec<String> {
    let all = imports(root);
    let reaches = |from: &String, goal: &String| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
        while let Some(module) = open.pop() {
            open.extend(all[module].keys().filter(|next| seen.insert(*next)));
        }
        seen.contains(goal)
    };
    let edges = all
        .iter()
        .flat_map(|(from, uses)| uses.iter().map(move |it| (from, it)));
    let closed = edges.filter(|(from, (to, _))| reaches(to, from));
    Vec::from_iter(closed.map(|(from, (to, file))| format!("{from} -> {to} in {}", file.display())))
}

fn crate_roots(folder: &Path, roots: &mut Vec<PathBuf>) {
    let own = ["src/lib.rs", "src/main.rs"].map(|root| folder.join(root));
    roots.extend(own.into_iter().filter(|root| root.exists()));
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_foreign = name.starts_with('.') || ["target", "node_modules"].contains(&&*name);
        if entry.path().is_dir() && !is_foreign {
            crate_roots(&entry.path(), roots);
        }
    }
}

#[test]
fn no_crate_has_a_cycle_between_its_top_level_modules() {
    let (repository, mut roots) = (Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    crate_roots(repository.parent().unwrap(), &mut roots);
    assert!(roots.iter().any(|it| it.ends_with("harness/src/lib.rs")));
    let found = Vec::from_iter(roots.iter().flat_map(|root| cycles(root)));
    assert!(
        found.is_empty(),
        "these imports form cycles:\n{}",
        found.join("\n")
    );
}

#[test]
fn a_cycle_is_found_however_it_is_spelled_but_not_in_test_code() {
    let is_cycle = |code: &str| {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("lib.rs");
        let text = format!("pub use a::{{A, B}}; mod a {{ use crate::b; }} mod b {{ {code} }}");
        fs::write(&root, text).unwrap();
        !cycles(&root).is_empty()
    };
    for code in [
        "use crate::a::A;",
        "use crate::{c, a::A};",
        "use crate::A;",
        "use crate::*;",
        "use super::a;",
        "mod inner { fn f() { m!(super::super::a::f()); } }",
    ] {
        assert!(is_cycle(code), "{code}");
    }
    for code in [
        "pub(crate) fn a() {}",
        "mod inner { use super::a; }",
        "#[cfg(test)] mod tests { use crate::a; }",
    ] {
        assert!(!is_cycle(code), "{code}");
    }
}
