//! The files that every report has.

macro_rules! web {
    ($($file:literal),*) => {
        concat!($(include_str!(concat!("../../../web/", $file))),*)
    };
}

pub const HTML: &str = web!("report/index.html");
pub const STYLE: &str = web!(
    "shared/base.css",
    "shared/compare.css",
    "report/report.css",
    "report/timeline.css",
    "report/scenario.css"
);

/// Each after those that it imports.
const MODULES: &str = web!(
    "shared/dom.js",
    "shared/film.js",
    "shared/pictures.js",
    "shared/rows.js",
    "report/data.js",
    "report/words.js",
    "report/cursor.js",
    "report/suite.js",
    "report/timeline.js",
    "report/steps.js",
    "report/logs.js",
    "report/meter.js",
    "report/boards.js",
    "report/source.js",
    "report/query.js",
    "report/failure.js",
    "report/database.js",
    "report/scenario.js",
    "report/main.js"
);

/// Browsers refuse modules to a page opened from a file, so they become one plain script. Inside a
/// block, a name that two of them declare is an error, not a silent replacement.
pub fn script() -> String {
    let (mut script, mut in_import) = (String::from("\"use strict\";\n{\n"), false);
    for line in MODULES.lines() {
        if in_import || line.starts_with("import ") {
            in_import = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script + "}\n"
}
