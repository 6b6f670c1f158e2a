//! Numbers as a reader wants them.

/// A count with its thousands set off: 23,091.
pub(crate) fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count with its noun, which takes an s unless it is one: 1 task, 2,000 tasks.
pub(crate) fn several(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A share in per cent. Only 0 reads as 0%, and only 1 as 100%.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.095 => format!("{}%", rounded(percent, 1)),
        percent if percent > 99.9 && percent < 100.0 => "99.9%".to_owned(),
        percent => format!("{}%", (percent * 10.0).round() / 10.0),
    }
}

/// A part of a whole in per cent. Nothing of nothing is 0%.
pub(crate) fn share(part: u64, whole: u64) -> String {
    percent(part as f64 / whole.max(1) as f64)
}

/// A number rounded to `digits` significant digits, with an exponent only if it is tiny or huge.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    match scientific.parse().unwrap_or(value) {
        0.0 => "0".to_owned(),
        value if !(1e-4..1e12).contains(&value.abs()) => format!("{value:e}"),
        value if value >= 1000.0 && value.fract() == 0.0 => count(value as u64),
        value => value.to_string(),
    }
}

/// A size in the largest binary unit that it fills.
pub(crate) fn bytes(size: f64) -> String {
    match size {
        ..1024.0 => format!("{} B", rounded(size, 4)),
        ..1_048_576.0 => format!("{} KiB", rounded(size / 1024.0, 3)),
        _ => format!("{} MiB", rounded(size / 1_048_576.0, 3)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_honest() {
        assert_eq!([0, 999, 1000, 1_234_567].map(count), ["0", "999", "1,000", "1,234,567"]);
        let shares = [0.0, 0.000_004, 0.05, 0.0849, 0.999_99, 1.0].map(percent);
        assert_eq!(shares, ["0%", "0.0004%", "5%", "8.5%", "99.9%", "100%"]);
        let numbers = [0.1 + 0.2, -0.0, 1.2345e-7, 12_345.0].map(|value| rounded(value, 3));
        assert_eq!(numbers, ["0.3", "0", "1.23e-7", "12,300"]);
        assert_eq!([512.0, 1536.0, 2_097_152.0].map(bytes), ["512 B", "1.5 KiB", "2 MiB"]);
    }
}
