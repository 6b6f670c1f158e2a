//! The integer window, alone and in a pipeline.

mod bands;
mod state;
mod statistics;

use askless_core::pipeline::{IntegerWindow, WindowFeatures, WindowShape};

fn shape(length: u16, hop: u16) -> WindowShape {
    WindowShape { length, hop }
}

fn window(shape: WindowShape, features: WindowFeatures<'_>) -> IntegerWindow<'static> {
    IntegerWindow::new(shape, features, vec![0; features.words(shape)].leak()).unwrap()
}

/// The features of every window of `values`, which are whole readings one after the other.
fn features_of(shape: WindowShape, features: WindowFeatures<'_>, values: &[f32]) -> Vec<Vec<f32>> {
    let mut window = window(shape, features);
    let readings = values.chunks(features.axes.len());
    readings.filter_map(|reading| window.push(reading).unwrap().map(<[f32]>::to_vec)).collect()
}

/// The same windows, cut from a list.
fn slices<T>(shape: WindowShape, all: &[T]) -> impl Iterator<Item = &[T]> {
    all.windows(shape.length.into()).step_by(shape.hop.into())
}
