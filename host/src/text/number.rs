//! Numbers as people write them.

/// The decimal mark. The other mark may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Decimal {
    /// 1,234.5
    #[cfg_attr(feature = "cli", value(alias = "."))]
    Point,
    /// 1.234,5
    #[cfg_attr(feature = "cli", value(alias = ","))]
    Comma,
}

/// Room for any number that is not written to be awkward.
type Plain = heapless::String<64>;

/// How one column writes its numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notation {
    /// `None` if nothing has shown it. Then `1.234` is read with a point, and `1,234` is refused.
    pub(crate) decimal: Option<Decimal>,
    /// What follows every number, such as `%` or `°C`.
    pub(crate) unit: String,
    /// Whether `true` and `false` stand for 1 and 0.
    pub(crate) has_truths: bool,
}

impl Notation {
    /// The cell's value, if it is a finite number.
    #[inline(always)]
    pub(crate) fn parse(&self, cell: &str) -> Option<f32> {
        let quick = match self.decimal {
            Some(Decimal::Comma) => None,
            _ => short(cell.as_bytes()).or_else(|| fast_float2::parse(cell).ok()),
        };
        quick.or_else(|| self.parse_slowly(cell)).filter(|x: &f32| x.is_finite())
    }

    #[inline(never)]
    fn parse_slowly(&self, cell: &str) -> Option<f32> {
        let truth = truth(cell).filter(|_| self.has_truths).map(f32::from);
        truth.or_else(|| fast_float2::parse(&*self.plain(cell)?).ok())
    }

    /// Whether the cell could be read if only the decimal mark were known.
    pub(crate) fn is_undecided(&self, cell: &str) -> bool {
        self.decimal.is_none() && cell.contains(',') && is_ambiguous(cell)
    }

    /// A quick test that most cells pass, which then need no rewriting.
    pub(crate) fn is_plain(&self, cell: &str) -> bool {
        let is_plain = |byte| matches!(byte, b'0'..=b'9' | b'.' | b'-');
        self.decimal != Some(Decimal::Comma) && cell.bytes().all(is_plain)
    }

    /// The cell with a decimal point, an ASCII sign, no unit and no grouping of thousands.
    pub(crate) fn plain(&self, cell: &str) -> Option<Plain> {
        let cell = cell.strip_suffix(self.unit.as_str()).unwrap_or(cell).trim_end();
        match self.decimal {
            Some(Decimal::Comma) => rewrite(cell, ',').or_else(|| rewrite(cell, '.')),
            Some(Decimal::Point) => rewrite(cell, '.').or_else(|| rewrite(cell, ',')),
            None if self.is_undecided(cell) => None,
            None => rewrite(cell, '.').or_else(|| rewrite(cell, ',')),
        }
    }
}

/// A number of up to seven characters and a sign, as most readings are. Its digits and its power of
/// ten are exact as floats, so their quotient is rounded rightly.
#[inline(always)]
fn short(cell: &[u8]) -> Option<f32> {
    const POWERS: [f32; 7] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
    let (sign, text @ [b'0'..=b'9', ..]) =
        cell.strip_prefix(b"-").map_or((1.0, cell), |rest| (-1.0, rest))
    else {
        return None;
    };
    if text.len() > POWERS.len() {
        return None;
    }
    let (mut digits, mut decimals) = (0, None);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i32::from(byte - b'0'),
            b'.' if decimals.is_none() => decimals = Some(text.len() - index - 1),
            _ => return None,
        }
    }
    Some(sign * digits as f32 / POWERS[decimals.unwrap_or(0)])
}

/// The cell's value under either decimal mark, the point being tried first.
pub(crate) fn value(cell: &str) -> Option<f64> {
    let slow = || fast_float2::parse(&*rewrite(cell, '.').or_else(|| rewrite(cell, ','))?).ok();
    fast_float2::parse(cell).ok().or_else(slow).filter(|x: &f64| x.is_finite())
}

pub(crate) fn is_number(cell: &str) -> bool {
    value(cell).is_some()
}

/// What a cell of `true` or `false` says.
pub(crate) fn truth(cell: &str) -> Option<bool> {
    let is = |word| cell.eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| is("true"))
}

/// A number and the unit after it, which is empty if there is none.
pub(crate) fn split_unit(cell: &str) -> Option<(&str, &str)> {
    const UNITS: &str = "% ° °c °f c f k g mg v mv a ma w hz pa hpa kpa bar mbar db dbm lx lux ppm \
                         ppb mm cm m km m/s m/s2 m/s² km/h rad/s deg deg/s °/s dps rpm µt ut kg n";
    if is_number(cell) {
        return Some((cell, ""));
    }
    let number = cell.trim_end_matches('2').trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit = cell[number.len()..].trim_start();
    // A lone letter straight after digits is more likely a code: 4a, 12F.
    let coded = unit.len() == 1 && unit != "%" && number.len() + 1 == cell.len();
    let known = || UNITS.split(' ').any(|known| known == unit.to_lowercase());
    (is_number(number) && known() && (!coded || number.contains(['.', ','])))
        .then_some((number, unit))
}

/// The decimal mark that a cell proves, as `0,5` does and `1,234` does not.
pub(crate) fn shown_mark(cell: &str) -> Option<Decimal> {
    // Most cells are digits around one point, which only a group of three could leave in doubt.
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match cell.strip_prefix('-').unwrap_or(cell).split_once('.') {
        Some((whole, fraction)) if is_digits(whole) && is_digits(fraction) => {
            let may_group = fraction.len() == 3 && whole.len() <= 3 && !whole.starts_with('0');
            return (!may_group).then_some(Decimal::Point);
        }
        None if is_digits(cell) => return None,
        _ => {}
    }
    match (rewrite(cell, '.'), rewrite(cell, ',')) {
        (Some(_), None) => Some(Decimal::Point),
        (None, Some(_)) => Some(Decimal::Comma),
        _ => None,
    }
}

/// Whether the cell's value depends on which mark is the decimal one.
pub(crate) fn is_ambiguous(cell: &str) -> bool {
    matches!((rewrite(cell, '.'), rewrite(cell, ',')), (Some(a), Some(b)) if a != b)
}

/// Whether the cell is one of the usual ways to write "no value".
pub(crate) fn is_absent(cell: &str) -> bool {
    const WORDS: [&str; 14] = [
        "", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "?", "-", "inf", "-inf", "ovf",
        "<na>",
    ];
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The digits after the decimal mark.
pub(crate) fn decimals(cell: &str) -> usize {
    cell.rfind(['.', ',']).map_or(0, |mark| cell.len() - mark - 1)
}

/// East Asian keyboards type ASCII in a full-width form too. NFKC would also join `x²` with `x2`.
pub(crate) fn narrowed(c: char) -> char {
    if matches!(c, '！'..='～') { char::from((c as u32 - 0xfee0) as u8) } else { c }
}

/// The cell in plain notation, if it is a number whose decimal mark is `mark`.
fn rewrite(cell: &str, mark: char) -> Option<Plain> {
    if cell.starts_with(|c| narrowed(c) != c) {
        return rewrite(&cell.chars().map(narrowed).collect::<String>(), mark);
    }
    let mut plain = Plain::new();
    // Accounts write a negative number as (1.5) or 1.5-.
    let unsigned = (cell.strip_prefix(['-', '−', '–']).or_else(|| cell.strip_suffix('-')))
        .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'))
        .filter(|rest| !rest.starts_with(['e', 'E']));
    if unsigned.is_some() {
        plain.push('-').ok()?;
    }
    let unsigned = unsigned.or_else(|| cell.strip_prefix('+')).unwrap_or(cell);
    let (whole, fraction) =
        unsigned.split_at(unsigned.find([mark, 'e', 'E']).unwrap_or(unsigned.len()));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits(whole) {
        plain.push_str(whole).ok()?;
    } else {
        let groups = whole.split(['.', ',', ' ', '\'', '’', '\u{a0}', '\u{202f}', '\u{2009}']);
        for (index, group) in groups.enumerate() {
            let leads = index == 0 && matches!(group.len(), 1..=3) && !group.starts_with('0');
            let follows = index > 0 && group.len() == 3;
            (is_digits(group) && (leads || follows)).then(|| plain.push_str(group).ok())??;
        }
    }
    if fraction == "," {
        return None;
    }
    for c in fraction.chars() {
        let c = match c {
            _ if c == mark => '.',
            '−' => '-',
            '0'..='9' | 'e' | 'E' | '+' | '-' => c,
            _ => return None,
        };
        plain.push(c).ok()?;
    }
    fast_float2::parse::<f64, _>(&*plain).is_ok().then_some(plain)
}

#[test]
fn a_short_number_has_the_bits_that_the_library_gives() {
    for digits in (0..1_000_000).step_by(37).map(|number: u32| number.to_string()) {
        for point in 1..=digits.len() {
            let (whole, fraction) = digits.split_at(point);
            for cell in [
                format!("-{whole}.{fraction}"),
                format!("{whole}.{fraction}"),
                format!("9{digits}"),
            ] {
                assert_eq!(
                    short(cell.as_bytes()).map(f32::to_bits),
                    cell.parse().ok().map(f32::to_bits)
                );
            }
        }
    }
    for cell in ["", "-", ".5", "1.2.3", "1e3", "12345678"] {
        assert_eq!(short(cell.as_bytes()), None, "{cell}");
    }
}
