//! NumPy's arrays as the library's rows.

use askless::log::{self, Source};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, ndarray::ArrayView2};
use pyo3::prelude::*;

use crate::error::raise;

#[derive(FromPyObject)]
enum Matrix<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

/// Names, and each row's place among them or -1.
type Coded<'py> = (Vec<String>, PyReadonlyArray1<'py, i32>);

/// A copy of the caller's rows, which Python can no longer change.
#[pyclass(frozen, module = "askless._native")]
pub(crate) struct Frame(pub(crate) Source);

#[pymethods]
impl Frame {
    #[new]
    fn new(
        values: Matrix<'_>,
        columns: Vec<String>,
        labels: Option<Coded<'_>>,
        tasks: Option<Coded<'_>>,
    ) -> PyResult<Self> {
        let values = match values {
            Matrix::Double(values) => singles(values.as_array()),
            Matrix::Single(values) => by_rows(values.as_array(), |value| value),
        };
        let mut frame = log::Frame::new(columns, values).map_err(raise)?;
        if let Some((names, codes)) = labels {
            frame = frame.with_labels(&names, codes.as_slice()?).map_err(raise)?;
        }
        if let Some((names, codes)) = tasks {
            frame = frame.with_tasks(&names, codes.as_slice()?).map_err(raise)?;
        }
        Ok(Self(Source::frame("X", frame)))
    }
}

fn by_rows<T: Copy>(matrix: ArrayView2<'_, T>, convert: impl Fn(T) -> f32) -> Vec<f32> {
    let mut values = Vec::with_capacity(matrix.len());
    match matrix.as_slice() {
        Some(all) => values.extend(all.iter().map(|&value| convert(value))),
        None => matrix.iter().for_each(|&value| values.push(convert(value))),
    }
    values
}

/// [`single`] of each value. A cast is much quicker, and is nearly always the same.
fn singles(matrix: ArrayView2<'_, f64>) -> Vec<f32> {
    let has_doubt = matrix.fold(false, |any, &value| any | is_doubtful(value));
    if has_doubt { by_rows(matrix, single) } else { by_rows(matrix, |value| value as f32) }
}

/// The `f32` that the command reads where a file has `value`, in its shortest digits.
///
/// That is the nearest one, unless `value` lies halfway between two, as the mean of two `f32`s may.
/// A cast would then take the even one, but the digits lie to one side.
pub(crate) fn single(value: f64) -> f32 {
    let nearest = value as f32;
    if is_doubtful(value) { format!("{value:e}").parse().unwrap_or(nearest) } else { nearest }
}

fn is_doubtful(value: f64) -> bool {
    const KEPT: u32 = u32::BITS - (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    let is_halfway = (value.to_bits() as u32) << KEPT == 1 << 31;
    // Below the normal numbers, more bits are dropped.
    is_halfway | ((value.abs() < f32::MIN_POSITIVE.into()) & (value != 0.0))
}
