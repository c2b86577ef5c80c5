//! Rules on the repository's Markdown: relative links resolve, and the index lists every page.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const INDEX: &str = "docs/README.md";

/// Folders that git ignores, and that may hold other projects' Markdown.
const IGNORED: &[&str] = &[".git", "node_modules", "target", "wip"];

/// Markdown pages, by their paths from the repository's root.
type Pages = BTreeMap<String, Page>;

#[derive(Default)]
struct Page {
    anchors: BTreeSet<String>,
    links: Vec<Link>,
}

/// A relative link or image.
struct Link {
    line: usize,
    written: String,
    /// The target's path from the root, or `None` if the link leads out of the repository.
    file: Option<String>,
    anchor: Option<String>,
}

impl Page {
    fn parse(path: &str, text: &str) -> Self {
        let mut page = Self::default();
        let mut heading = String::new();
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(words) | Event::Code(words) => heading.push_str(&words),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&heading),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    let line = text[..range.start].matches('\n').count() + 1;
                    page.links.extend(Link::parse(path, line, &dest_url));
                }
                _ => {}
            }
        }
        page
    }

    /// Adds the anchor that GitHub gives to a heading. A repeated heading gets a number.
    fn add_anchor(&mut self, heading: &str) {
        let mut slug = heading.to_lowercase().replace(' ', "-");
        slug.retain(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
        let mut anchor = slug.clone();
        let mut repeats = 0;
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
    }
}

impl Link {
    /// Returns `None` for a URL with a scheme, which only the network could check.
    fn parse(page: &str, line: usize, url: &str) -> Option<Self> {
        if url.contains(':') {
            return None;
        }
        let (path, anchor) = match url.split_once('#') {
            Some((path, anchor)) => (path, Some(anchor.to_owned())),
            None => (url, None),
        };
        let file = if path.is_empty() { Some(page.to_owned()) } else { resolve(page, path) };
        Some(Self { line, written: url.to_owned(), file, anchor })
    }
}

/// Follows a relative path from the folder that holds `page`.
fn resolve(page: &str, path: &str) -> Option<String> {
    let mut parts = Vec::from_iter(page.split('/'));
    parts.pop();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The links whose file doesn't exist, or whose anchor is no heading of that file.
fn broken_links(pages: &Pages, exists: impl Fn(&str) -> bool) -> Vec<String> {
    let resolves = |link: &Link| match (&link.file, &link.anchor) {
        (Some(file), Some(anchor)) => pages.get(file).is_some_and(|to| to.anchors.contains(anchor)),
        (Some(file), None) => pages.contains_key(file) || exists(file),
        (None, _) => false,
    };
    let mut found = Vec::new();
    for (path, page) in pages {
        let broken = page.links.iter().filter(|link| !resolves(link));
        found.extend(broken.map(|link| format!("{path}:{}: {}", link.line, link.written)));
    }
    found
}

/// The pages under `docs` that the index doesn't link to.
fn unlisted_pages(pages: &Pages) -> Vec<&str> {
    let listed: BTreeSet<_> =
        pages[INDEX].links.iter().filter_map(|link| link.file.as_deref()).collect();
    (pages.keys().map(String::as_str))
        .filter(|path| path.starts_with("docs/") && *path != INDEX && !listed.contains(path))
        .collect()
}

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

fn repository() -> Pages {
    let mut pages = Pages::new();
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root().join(&folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{folder}{name}");
            if entry.file_type().unwrap().is_dir() && !IGNORED.contains(&name.as_str()) {
                folders.push(path + "/");
            } else if name.ends_with(".md") {
                let page = Page::parse(&path, &fs::read_to_string(entry.path()).unwrap());
                pages.insert(path, page);
            }
        }
    }
    pages
}

fn sample(files: &[(&str, &str)]) -> Pages {
    files.iter().map(|&(path, text)| (path.to_owned(), Page::parse(path, text))).collect()
}

#[test]
fn every_relative_link_resolves() {
    let broken = broken_links(&repository(), |path| root().join(path).exists());
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn the_index_lists_every_page() {
    let pages = repository();
    let unlisted = unlisted_pages(&pages);
    assert!(unlisted.is_empty(), "add these pages to {INDEX}:\n{}", unlisted.join("\n"));
}

#[test]
fn a_link_needs_its_file_and_its_heading() {
    let links = "# Top\n\
        [a](#top) [b](b.md#ref-and-muts-use) [c](./b.md#twice-1) [d](../src/) [e](https://a.b/#c)\n\
        [f](#bottom) [g](b.md#hidden) [h](b.md#twice-2) `[code](gone.md)`\n\n\
        | Table |\n|---|\n| [i](gone.md) ![j](gone.png) [k](../../src) |";
    let headings = "# `Ref` and `Mut`'s use\n## Twice\n## Twice\n```\n# hidden\n```";
    let pages = sample(&[("docs/a.md", links), ("docs/b.md", headings)]);
    let expected = [
        "3: #bottom",
        "3: b.md#hidden",
        "3: b.md#twice-2",
        "7: gone.md",
        "7: gone.png",
        "7: ../../src",
    ];
    assert_eq!(
        broken_links(&pages, |path| path == "src"),
        expected.map(|link| format!("docs/a.md:{link}"))
    );
}

#[test]
fn a_link_from_another_page_does_not_list_a_page() {
    let pages = sample(&[
        ("README.md", ""),
        (INDEX, "[a](guide/a.md)"),
        ("docs/guide/a.md", "[b](b.md)"),
        ("docs/guide/b.md", ""),
    ]);
    assert_eq!(unlisted_pages(&pages), ["docs/guide/b.md"]);
}
