//! Running an experiment for many values and seeds, and writing the results.

use std::ops::RangeInclusive;
use std::path::Path;

use plotters::prelude::*;
use rayon::prelude::*;

use crate::experiments::{Experiment, Failure};

#[derive(Debug, PartialEq)]
pub struct Run {
    pub value: u16,
    pub seed: u64,
    pub measures: Vec<f64>,
}

/// Runs one world for each value and each seed, on all cores. The results are in order.
pub fn sweep(
    experiment: &Experiment,
    values: RangeInclusive<u16>,
    seeds: u64,
    steps: u32,
    on_each: impl Fn() + Sync,
) -> Result<Vec<Run>, Failure> {
    let cases = Vec::from_iter(values.flat_map(|value| (0..seeds).map(move |seed| (value, seed))));
    let run = |(value, seed)| {
        let measures = (experiment.run)(value, seed, steps).inspect(|_| on_each())?;
        Ok(Run { value, seed, measures })
    };
    cases.into_par_iter().with_max_len(1).map(run).collect()
}

pub fn write_csv(path: &Path, experiment: &Experiment, runs: &[Run]) -> Result<(), Failure> {
    let mut file = csv::Writer::from_path(path)?;
    file.write_record([experiment.parameter, "seed"].iter().chain(experiment.measures))?;
    runs.iter().try_for_each(|run| file.serialize((run.value, run.seed, &run.measures)))?;
    Ok(file.flush()?)
}

/// Plots a dot for each run, and a line through the mean for each value.
pub fn write_plot(path: &Path, experiment: &Experiment, runs: &[Run]) -> Result<(), Failure> {
    let [first, last] =
        [runs.first(), runs.last()].map(|run| run.map_or(0.0, |run| f64::from(run.value)));
    let most = runs.iter().flat_map(|run| &run.measures).fold(1.0, |most, it| it.max(most));
    let canvas = SVGBackend::new(path, (800, 500)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption(experiment.model, ("sans-serif", 24))
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(first - 0.5..last + 0.5, 0.0..most * 1.05)?;
    let axis_font = ("sans-serif", 16);
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(axis_font)
        .x_desc(experiment.parameter)
        .draw()?;
    for (nth, (&name, colour)) in experiment.measures.iter().zip([BLUE, RED]).enumerate() {
        let point = |run: &Run| (f64::from(run.value), run.measures[nth]);
        chart.draw_series(
            runs.iter().map(|run| Circle::new(point(run), 2, colour.mix(0.2).filled())),
        )?;
        let means = runs.chunk_by(|one, next| one.value == next.value).map(|same| {
            (
                point(&same[0]).0,
                same.iter().map(|run| point(run).1).sum::<f64>() / same.len() as f64,
            )
        });
        let line = chart.draw_series(LineSeries::new(means, colour.stroke_width(2)))?;
        line.label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    chart
        .configure_series_labels()
        .label_font(axis_font)
        .background_style(WHITE)
        .border_style(BLACK)
        .draw()?;
    Ok(canvas.present()?)
}
