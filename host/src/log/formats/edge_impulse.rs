//! Edge Impulse's data acquisition format, as JSON.

use std::io::{self, BufRead};

use super::{
    csv::{Csv, timestamp},
    input::Input,
    json::Stop,
    refusal,
};
use crate::log::spool::Bytes;

/// What must be known before the first of the `values`, though it may stand after them.
#[derive(Default)]
pub(super) struct Head {
    interval_ms: Option<f64>,
    sensors: Vec<String>,
    has_values: bool,
}

impl Head {
    /// `None` if the object that comes next is something else.
    pub(super) fn find(input: &mut Input<impl BufRead>) -> Result<Option<Self>, Stop> {
        let mut head = Self::default();
        head.seek_values(input)?;
        Ok(head.is_whole().then_some(head))
    }

    fn is_whole(&self) -> bool {
        self.interval_ms.is_some() && !self.sensors.is_empty() && self.has_values
    }

    /// Stops inside `values` if all else is known by then, and otherwise at the payload's end.
    fn seek_values(&mut self, input: &mut Input<impl BufRead>) -> Result<(), Stop> {
        input.expect(b'{')?;
        let mut is_first = true;
        while input.has_item(b'}', std::mem::take(&mut is_first))? {
            match input.key()?.as_str() {
                "payload" if input.accept(b'{')? => is_first = true,
                "values" if input.accept(b'[')? => {
                    self.has_values = true;
                    if self.is_whole() {
                        break;
                    }
                    let mut is_first = true;
                    while input.has_item(b']', std::mem::take(&mut is_first))? {
                        input.value()?;
                    }
                }
                "interval_ms" => {
                    let number = input.value()?.pop().and_then(|(_, text)| text.parse().ok());
                    self.interval_ms = number.filter(|ms| (0.0..1e15).contains(ms));
                }
                "sensors" => {
                    let is_name = |key: &str| key.split_once('.').is_some_and(|it| it.1 == "name");
                    let names = input.value()?.into_iter().filter(|(key, _)| is_name(key));
                    self.sensors = names.map(|(_, name)| name).collect();
                }
                _ => drop(input.value()?),
            }
        }
        Ok(())
    }
}

pub(super) fn open(
    mut input: Input<impl BufRead + Send + 'static>,
    mut head: Head,
) -> io::Result<Bytes> {
    head.seek_values(&mut input).map_err(|stop| input.explain(stop))?;
    let csv =
        Csv::headed(["timestamp_ms"].into_iter().chain(head.sensors.iter().map(String::as_str)));
    let mut values = Values { input, head, rows: 0, has_ended: false };
    Ok(csv.followed_by(move |csv| match values.write_row(csv) {
        Err(Stop::End) => {
            csv.cut();
            Ok(false)
        }
        result => result.map_err(|stop| values.input.explain(stop)),
    }))
}

struct Values<R> {
    input: Input<R>,
    head: Head,
    rows: u64,
    has_ended: bool,
}

impl<R: BufRead> Values<R> {
    /// A row is an array, or as many bare numbers as there are sensors.
    fn write_row(&mut self, csv: &mut Csv) -> Result<bool, Stop> {
        let (input, width) = (&mut self.input, self.head.sensors.len());
        let mut row = vec![timestamp(self.rows, self.head.interval_ms.unwrap_or_default())];
        while row.len() <= width && !self.has_ended {
            self.has_ended = !input.has_item(b']', self.rows == 0 && row.len() == 1)?;
            match input.token()? {
                _ if self.has_ended => {}
                Some(b'[') if row.len() == 1 => {
                    row.extend(input.value()?.into_iter().map(|(_, text)| text));
                    break;
                }
                Some(b'[' | b'{') => return Err(Stop::Syntax),
                Some(b'"') => {
                    let problem =
                        "the values are in an attachment; export them as JSON, CSV or WAV";
                    return Err(refusal(problem).into());
                }
                _ => row.extend(input.value()?.pop().map(|(_, text)| text)),
            }
        }
        match row.len() - 1 {
            0 if self.has_ended => return self.finish().map(|()| false),
            found if found == width => csv.row(row),
            found => csv.bad(&format!("{found} values for {width} sensors")),
        }
        self.rows += 1;
        Ok(true)
    }

    /// Sees that only the rest of this recording follows its values.
    fn finish(&mut self) -> Result<(), Stop> {
        while self.input.token()?.is_some() {
            if self.input.accept(b',')? {
                self.input.key().and_then(|_| self.input.value())?;
            } else if !self.input.accept(b'}')? {
                return Err(refusal("more follows the recording; give each its own file").into());
            }
        }
        Ok(())
    }
}
