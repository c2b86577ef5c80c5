//! The ratios as a bar chart.
//!
//! The scale is logarithmic and bars start at 1x, so a loss shows as clearly as a win of that size.

use harness::{TARGETS, Workload, library, ordinary_means};

use crate::runs::Results;

const WIDTH: f64 = 820.0;
const PLOT_LEFT: f64 = 310.0;
const PLOT_RIGHT: f64 = WIDTH - 60.0;
const PLOT_TOP: f64 = 84.0;
const ROW_HEIGHT: f64 = 32.0;
const BAR_HEIGHT: f64 = 12.0;

const INK: &str = "#24292f";
const GRID: &str = "#d8dee4";
/// The legend and the colour of each bar in a row.
const SERIES: [(&str, &str); 2] =
    [("default build", "#1f6feb"), ("everyone built for AVX2", "#e3a008")];

struct Row {
    label: String,
    ratios: Vec<f64>,
}

/// A row for each target of the workloads that `accept` takes.
fn comparisons(results: &Results, accept: fn(Workload) -> bool) -> impl Iterator<Item = Row> {
    TARGETS.iter().filter(move |target| accept(target.workload)).filter_map(|target| {
        let outcome = target.outcome(&results.release)?;
        let avx2 = results.avx2.iter().filter_map(|figures| target.outcome(figures));
        let rival = match outcome.peer.library.as_str() {
            library::OURS => &format!("our {}", outcome.peer.variant),
            peer => peer,
        };
        Some(Row {
            label: format!("{} against {rival}", outcome.label()),
            ratios: [outcome.ratio].into_iter().chain(avx2.map(|it| it.ratio)).collect(),
        })
    })
}

fn means(results: &Results) -> impl Iterator<Item = Row> {
    let avx2 = results.avx2.as_ref().and_then(ordinary_means);
    let means = ordinary_means(&results.release).into_iter().flatten().enumerate();
    means.map(move |(index, (label, mean))| Row {
        label: format!("the rows above: {label}"),
        ratios: [mean].into_iter().chain(avx2.map(|means| means[index].1)).collect(),
    })
}

pub fn svg(results: &Results) -> String {
    let mut rows = Vec::from_iter(comparisons(results, Workload::is_ordinary));
    rows.extend(means(results));
    rows.extend(comparisons(results, |workload| !workload.is_ordinary()));

    let doublings = || rows.iter().flat_map(|row| &row.ratios).map(|ratio| ratio.log2());
    let lowest = doublings().fold(-1.0, f64::min).floor();
    let highest = doublings().fold(1.0, f64::max).ceil();
    let x_of = |ratio: f64| {
        PLOT_LEFT + (ratio.log2() - lowest) / (highest - lowest) * (PLOT_RIGHT - PLOT_LEFT)
    };
    let plot_height = rows.len() as f64 * ROW_HEIGHT;
    let height = PLOT_TOP + plot_height + 12.0;

    let mut shapes = vec![
        rectangle(0.0, 0.0, WIDTH, height, "white"),
        text(
            16.0,
            24.0,
            "start",
            "Speed of ecs relative to the peer to beat (right of 1x is faster)",
        ),
    ];
    for (index, (legend, colour)) in SERIES.into_iter().enumerate() {
        let x = 16.0 + 130.0 * index as f64;
        shapes.push(rectangle(x, 38.0, BAR_HEIGHT, BAR_HEIGHT, colour));
        shapes.push(text(x + 18.0, 48.0, "start", legend));
    }
    for doubling in lowest as i32..=highest as i32 {
        let ratio = 2.0_f64.powi(doubling);
        let colour = if doubling == 0 { INK } else { GRID };
        shapes.push(rectangle(x_of(ratio) - 0.5, PLOT_TOP - 4.0, 1.0, plot_height, colour));
        shapes.push(text(x_of(ratio), PLOT_TOP - 10.0, "middle", &format!("{ratio}x")));
    }
    for (index, row) in rows.iter().enumerate() {
        let top = PLOT_TOP + index as f64 * ROW_HEIGHT;
        shapes.push(text(PLOT_LEFT - 12.0, top + 16.0, "end", &row.label));
        for (bar, (&ratio, (_, colour))) in row.ratios.iter().zip(SERIES).enumerate() {
            let (left, right) = (x_of(ratio.min(1.0)), x_of(ratio.max(1.0)));
            let y = top + bar as f64 * (BAR_HEIGHT + 1.0);
            shapes.push(rectangle(left, y, right - left, BAR_HEIGHT, colour));
            shapes.push(text(right + 5.0, y + 10.0, "start", &format!("{ratio:.2}x")));
        }
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" font-size=\"12\" \
         fill=\"{INK}\">\n{}\n</svg>\n",
        shapes.join("\n")
    )
}

fn rectangle(x: f64, y: f64, width: f64, height: f64, colour: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" fill="{colour}"/>"#)
}

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}">{content}</text>"#)
}
