//! Reads which file of a crate imports from which. Tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};

/// A path of names. That of a file's module starts at the crate's root.
pub type Module = Vec<String>;

/// What one file names.
#[derive(Default)]
struct File {
    children: Vec<String>,
    /// What it imports, by the name that it has here.
    uses: BTreeMap<String, Module>,
    /// Every path in it, imported or written out.
    paths: Vec<Module>,
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let is_test = |list: &syn::MetaList| {
        list.path.is_ident("cfg") && list.tokens.to_string().contains("test")
    };
    attributes.iter().any(|attribute| attribute.meta.require_list().is_ok_and(is_test))
}

impl File {
    fn add_use(&mut self, mut path: Module, tree: &syn::UseTree) {
        let (name, local) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree);
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(path.clone(), item));
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(name) => (&name.ident, &name.ident),
            syn::UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        self.uses.insert(local.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for File {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_none() && !is_for_tests(&item.attrs) {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(Module::new(), &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths
                .push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    // `pub(super)` names a module without needing it.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// The files of one crate.
pub struct Crate(BTreeMap<Module, File>);

impl Crate {
    /// Reads the crate whose root is `file`.
    pub fn read(file: &Path) -> Self {
        let mut whole = Self(BTreeMap::new());
        whole.add(Module::new(), file, file.parent().unwrap());
        whole
    }

    fn add(&mut self, module: Module, path: &Path, folder: &Path) {
        let mut file = File::default();
        file.visit_file(&syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap());
        for child in &file.children {
            let own_folder = folder.join(child);
            let candidates = [own_folder.join("mod.rs"), own_folder.with_extension("rs")];
            let path = candidates.iter().find(|path| path.is_file()).unwrap();
            self.add([&module[..], std::slice::from_ref(child)].concat(), path, &own_folder);
        }
        self.0.insert(module, file);
    }

    /// Every path that is written in it.
    pub fn paths(self) -> Vec<Module> {
        self.0.into_values().flat_map(|file| file.paths).collect()
    }

    /// For each file, the other files that define what it names.
    pub fn imports(&self) -> BTreeMap<Module, BTreeSet<Module>> {
        let imported = |(module, file): (&Module, &File)| {
            let homes = file.paths.iter().filter_map(|path| self.home(module, path));
            (module.clone(), homes.filter(|home| home != module).collect())
        };
        self.0.iter().map(imported).collect()
    }

    /// The file that defines what `path` names in `module`, through any re-exports; none if that
    /// is in another crate.
    fn home(&self, module: &Module, path: &[String]) -> Option<Module> {
        let mut at = module.clone();
        for (place, name) in path.iter().enumerate() {
            let file = &self.0[&at];
            match &**name {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                "self" => {}
                _ if file.children.contains(name) => at.push(name.clone()),
                _ => {
                    return match file.uses.get(name) {
                        Some(target) if target.len() > 1 && target[0] != *name => {
                            self.home(&at, &[target, &path[place + 1..]].concat())
                        }
                        // A first name that is neither a child nor imported is another crate's.
                        _ => (place > 0).then_some(at),
                    };
                }
            }
        }
        Some(at)
    }
}
