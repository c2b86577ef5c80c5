//! The files of the page, which are part of the program.

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files! {
    "index.html" "icon.svg" "style.css"
    "api.js" "chart.js" "dom.js" "editor.js" "entities.js" "format.js" "inspector.js" "main.js"
    "memory.js" "picture.js" "plot.js" "resources.js" "schedule.js" "store.js" "timeline.js"
    "transport.js" "tree.js" "values.js"
};

/// The media type and the text of the file at this path.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let (name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let media_type = match name.rsplit_once('.')?.1 {
        "css" => "text/css; charset=utf-8",
        "html" => "text/html; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((media_type, text))
}
