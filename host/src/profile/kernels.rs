//! Named kernels as people write them, and their encoding for the core.

use std::str::FromStr;

use askless_core::kernel::{Family, KernelWriter, Kernels, Part};

use super::names::FAMILIES;
use crate::{Error, Result};

pub(super) fn family_named(name: &str) -> Result<Family> {
    FAMILIES.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or_else(|| {
        Error::input(format!(
            "{name:?} is not a kind of kernel; use linear, projection, gaussian or laplacian"
        ))
    })
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TermSpec {
    pub(crate) family: Family,
    pub(crate) share: f64,
    /// A weight for each feature, one weight for all, or a projection's rows.
    pub(crate) coefficients: Vec<f64>,
}

impl TermSpec {
    /// The coefficients, with a lone weight repeated for each feature.
    fn spread(&self, features: usize) -> Vec<f64> {
        match self.coefficients[..] {
            [weight] if self.family != Family::Projection => vec![weight; features],
            _ => self.coefficients.clone(),
        }
    }
}

/// A kernel with a name.
///
/// As text it is `FAMILY[:NUMBERS]`, or a mixture of such terms as in `0.3*linear+0.7*gaussian:4`.
/// The numbers are a weight for each feature, one weight for all, or a projection's rows.
///
/// ```
/// use askless::profile::{Candidate, Candidates};
///
/// let list = Candidates::new(["linear:1,0".parse()?, "gaussian:4".parse::<Candidate>()?], 2)?;
/// assert_eq!(list.core().len(), 2);
/// # Ok::<(), askless::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub(crate) name: String,
    pub(crate) terms: Vec<TermSpec>,
}

impl Candidate {
    /// A kernel of one family, from its weights or its rows one after another.
    pub fn new(name: impl Into<String>, family: Family, coefficients: Vec<f64>) -> Self {
        Self { name: name.into(), terms: vec![TermSpec { family, share: 1.0, coefficients }] }
    }

    /// The plain Euclidean distance.
    pub fn euclidean() -> Self {
        Self::new("euclidean", Family::Linear, vec![1.0])
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the distance depends on this one of so many `features`.
    pub(crate) fn reads(&self, axis: usize, features: usize) -> bool {
        let reads =
            |term: &TermSpec| term.spread(features).chunks(features).any(|row| row[axis] != 0.0);
        self.terms.iter().any(reads)
    }

    /// The kernel over only these `axes` of its `features`.
    pub(crate) fn over(&self, axes: &[usize], features: usize) -> Self {
        let mut kernel = self.clone();
        for term in kernel.terms.iter_mut().filter(|term| term.coefficients.len() > 1) {
            let rows = term.coefficients.chunks(features);
            term.coefficients = rows.flat_map(|row| axes.iter().map(|&axis| row[axis])).collect();
        }
        kernel
    }

    /// Appends the kernel's bytes.
    pub(super) fn encode(&self, features: u16, bytes: &mut Vec<u8>) -> Result<()> {
        let coefficients: Vec<Vec<f64>> =
            self.terms.iter().map(|term| term.spread(features.into())).collect();
        let parts: Vec<Part<'_>> = (self.terms.iter().zip(&coefficients))
            .map(|(term, coefficients)| Part::new(term.family, coefficients).share(term.share))
            .collect();
        let mut buffer = vec![0; parts.iter().map(Part::size).sum()];
        KernelWriter::new(&mut buffer, features).push(&parts).map_err(|error| {
            Error::input(format!("kernel {:?} over {features} features: {error}", self.name))
        })?;
        bytes.append(&mut buffer);
        Ok(())
    }
}

impl FromStr for Candidate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| {
            text.trim().parse::<f64>().map_err(|_| {
                Error::input(format!("{text:?} is not a number; write a kernel as `linear:1,0,2`"))
            })
        };
        let term = |text: &str| {
            let (share, text) = text.split_once('*').unwrap_or(("1", text));
            let (family, numbers) = text.split_once(':').unwrap_or((text, "1"));
            Ok(TermSpec {
                family: family_named(family.trim())?,
                share: number(share)?,
                coefficients: numbers.split([',', ';']).map(number).collect::<Result<_>>()?,
            })
        };
        // A plus sign also stands in a number such as 1e+3.
        let terms = text
            .replace("e+", "e")
            .replace("E+", "E")
            .split('+')
            .map(term)
            .collect::<Result<_>>()?;
        Ok(Self { name: text.to_owned(), terms })
    }
}

/// A checked list of kernels over one number of features.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Candidates {
    list: Vec<Candidate>,
    features: u16,
    bytes: Vec<u8>,
}

impl Candidates {
    /// Checks that each kernel suits points of `features` coordinates.
    pub fn new(list: impl IntoIterator<Item = Candidate>, features: usize) -> Result<Self> {
        let list: Vec<Candidate> = list.into_iter().collect();
        if list.is_empty() {
            return Ok(Self::default());
        }
        let (features, mut bytes) = (u16::try_from(features).unwrap_or(u16::MAX), Vec::new());
        for candidate in &list {
            candidate.encode(features, &mut bytes)?;
        }
        Kernels::from_bytes(&bytes, features)?;
        Ok(Self { list, features, bytes })
    }

    /// The kernels in order.
    pub fn as_slice(&self) -> &[Candidate] {
        &self.list
    }

    /// The kernels as the core takes them.
    pub fn core(&self) -> Kernels<'_> {
        Kernels::from_bytes(&self.bytes, self.features).expect("`new` checked these bytes")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plus_sign_of_an_exponent_starts_no_term() {
        let terms = |text: &str| text.parse::<Candidate>().unwrap().terms;
        assert_eq!(terms("linear:1e+2+gaussian:1E+3"), terms("linear:100+gaussian:1000"));
    }
}
