//! What the words in a column's name suggest. Its cells must still bear that out.

const TIMES: &str = "time timestamp timestamps stamp date datetime epoch unix millis micros \
                     elapsed uptime zeit zeitstempel datum temps fecha tiempo hora tijd";
const TIME_QUALIFIERS: &str =
    "t ts s ms us µs ns sec secs seconds milliseconds utc local in of day";
const DATE_PARTS: &str = "year month day hour minute second millisecond weekday";
const INDICES: &str = "index idx id row rownum n no nr num number i seq sequence sample frame \
                       count counter record line packet step tick ticks unnamed";

/// The words of `accelTime_ms (UTC)`, in lower case.
pub(super) struct Words(Vec<String>);

impl Words {
    pub(super) fn of(name: &str) -> Self {
        let mut spaced = String::new();
        let mut after_lower = false;
        for c in name.chars() {
            if c.is_uppercase() && after_lower {
                spaced.push(' ');
            }
            after_lower = c.is_lowercase();
            spaced.extend(c.to_lowercase());
        }
        let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.map(String::from).collect())
    }

    pub(super) fn as_slice(&self) -> &[String] {
        &self.0
    }

    /// Whether a word is in the list, which has spaces between its own.
    pub(super) fn any(&self, list: &str) -> bool {
        self.0.iter().any(|word| among(list, word))
    }

    /// Whether a word is in the list, and every other among the qualifiers.
    fn only(&self, list: &str, qualifiers: &str) -> bool {
        self.any(list) && self.0.iter().all(|word| among(list, word) || among(qualifiers, word))
    }

    pub(super) fn is_time(&self) -> bool {
        self.only(TIMES, TIME_QUALIFIERS)
    }

    pub(super) fn hints_at_time(&self) -> bool {
        self.any(TIMES) || self.only(TIME_QUALIFIERS, "")
    }

    pub(super) fn is_part_of_date(&self) -> bool {
        self.only(DATE_PARTS, "of utc local")
    }

    pub(super) fn hints_at_index(&self) -> bool {
        self.any(INDICES)
    }
}

pub(super) fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
