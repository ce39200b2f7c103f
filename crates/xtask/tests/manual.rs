//! The manual keeps up with the code.

use std::fs;
use std::path::{Path, PathBuf};

use prismc_suite::workspace;

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// What stands between each `opening` and the next `closing`.
fn enclosed<'a>(text: &'a str, opening: &'a str, closing: char) -> impl Iterator<Item = &'a str> {
    text.split(opening).skip(1).filter_map(move |rest| Some(rest.split_once(closing)?.0))
}

#[test]
fn every_limit_is_listed() {
    let page = fs::read_to_string(workspace().join("docs/limits.md")).unwrap();
    let sources =
        files(&workspace().join("crates"), "rs").into_iter().filter(|path| !path.ends_with(file!()));
    let code: String = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
    let subjects: Vec<&str> = enclosed(&code, "Limit::new(\"", '"').collect();
    assert!(subjects.contains(&"nested includes"));
    assert_eq!(subjects.into_iter().filter(|subject| !page.contains(subject)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_page_is_in_the_readme_and_every_link_leads_somewhere() {
    let readme = fs::read_to_string(workspace().join("README.md")).unwrap();
    let pages = files(&workspace().join("docs"), "md");
    for page in &pages {
        let name = page.file_name().unwrap().display();
        assert!(readme.contains(&format!("(docs/{name})")), "the README doesn't name {name}");
    }
    for page in pages.into_iter().chain(["README.md", "CONTRIBUTING.md"].map(|name| workspace().join(name))) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in
            enclosed(&prose, "](", ')').filter(|link| !link.starts_with(['#']) && !link.contains("://"))
        {
            let target = page.with_file_name(link.split('#').next().unwrap());
            assert!(target.exists(), "{} links to {link}", page.display());
        }
    }
}
