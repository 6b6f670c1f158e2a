//! What the words in a column's name suggest. Its cells must still bear that out.

const TIMES: &str = "time timestamp timestamps stamp date datetime epoch unix millis micros \
                     elapsed uptime zeit zeitstempel datum temps fecha tiempo hora tijd";
const TIME_QUALIFIERS: &str =
    "t ts s ms us µs ns sec secs seconds milliseconds utc local in of day";
const DATE_PARTS: &str = "year month day hour minute second millisecond weekday";
const INDICES: &str = "index idx id row rownum n no nr num number i seq sequence sample frame \
                       count counter record line packet step tick ticks unnamed cnt fcnt loop iter iteration";
const COUNTERS: &str = "packet pkt seq seqno sequence counter";
const NUMBERED: &str = "id no nr num number index idx code name type";
const GROUPS: &str = "subject subj subjectid user userid uid participant person patient volunteer \
                      proband athlete animal session trial experiment exp recording batch device \
                      node repetition rep segment fold group";
const CLASSES: &str = "class classes label labels target activity category gesture truth \
                       annotation action exercise posture outcome species";
const REMARKS: &str = "note notes comment comments remark remarks description file filename path \
                       url uuid guid hash mac address version marker event";
const QUANTITIES: &str = "sensor quantity variable metric measurement measure channel axis entity \
                          parameter param topic signal field unit units";
const KINDS: &str = "kind type name key tag item attribute property series stream ch";
const SENSORS: &str = "acc accel accelerometer acceleration gyr gyro gyroscope mag magnetometer \
                       baro pressure temp temperature hum humidity voltage current x y z ax ay az";
const VALUES: &str = "value val reading state result data measurement payload";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep sept oct nov dec january february march \
                      april june july august september october november december";
const MESSAGES: &str = "found ready init initializing initialising initialized initialised \
                        starting started boot booting rst connected connecting connection calibrating \
                        demo test version failed success successful successfully done ok hello welcome \
                        waiting detected firmware please";
const UNITS: &str = "s ms us µs ns sec secs seconds ts rn unit units unitless volt volts amps deg \
                     degc degree degrees celsius kelvin percent pct counts lsb bpm uv ohm ohms kohms smp avg tot \
                     float double int integer string real bool";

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
        self.names_time() || self.only(TIME_QUALIFIERS, "")
    }

    pub(super) fn is_part_of_date(&self) -> bool {
        self.only(DATE_PARTS, "of utc local")
    }

    pub(super) fn hints_at_index(&self) -> bool {
        self.any(INDICES)
    }

    pub(super) fn is_counter(&self) -> bool {
        self.only(COUNTERS, "id no nr num number index idx count sample frame")
    }

    /// Such as `subject` or `Trial no`.
    pub(super) fn is_group(&self) -> bool {
        self.only(GROUPS, NUMBERED)
    }

    pub(super) fn is_class(&self) -> bool {
        self.only(CLASSES, "id no nr num number index idx code name type true ground")
    }

    pub(super) fn is_remark(&self) -> bool {
        self.only(REMARKS, NUMBERED)
    }

    /// Whether digits amid this column's text are a part of names.
    pub(super) fn names_no_measurement(&self) -> bool {
        let is_name = self.0.last().is_some_and(|last| among("id name", last));
        is_name || self.is_group() || self.is_class() || self.is_remark() || self.is_quantity()
    }

    /// Such as `sensor_id`, which says what a row's value is of.
    pub(super) fn is_quantity(&self) -> bool {
        self.only(QUANTITIES, NUMBERED)
    }

    pub(super) fn hints_at_quantity(&self) -> bool {
        self.is_quantity() || self.only(KINDS, NUMBERED)
    }

    /// Such as `gyro`, in a cell.
    pub(super) fn names_sensor(&self) -> bool {
        self.any(SENSORS)
    }

    /// Such as `value`, which could be of anything.
    pub(super) fn is_any_value(&self) -> bool {
        self.only(VALUES, "sensor raw numeric measured")
    }

    /// Such as `x` or `value 2`, which could be of any sensor.
    pub(super) fn is_axis(&self) -> bool {
        let is_open = |word: &String| {
            let stem = word.trim_end_matches(char::is_numeric);
            stem.is_empty() || among("x y z w v axis values", stem) || among(VALUES, stem)
        };
        self.0.iter().all(is_open)
    }

    pub(super) fn names_time(&self) -> bool {
        self.any(TIMES)
    }

    pub(super) fn names_month(&self) -> bool {
        self.any(MONTHS)
    }

    /// Whether it reads like what a board prints as it starts.
    pub(super) fn is_message(&self) -> bool {
        self.any(MESSAGES) && !self.any("x y z") && !self.names_time()
    }

    /// Such as `Deg C` or `float32`, which stand under a header.
    pub(super) fn is_unit(&self) -> bool {
        self.only(UNITS, "no c f k per")
            || matches!(&self.0[..], [word] if among("float int uint", word.trim_end_matches(char::is_numeric)))
    }
}

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
