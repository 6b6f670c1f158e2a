//! What the keys do at the prompt.
//!
//! Letters always type, so a name followed by Enter never sets off a command half-way.

use console::Key;

use crate::{label::Reply, log::MAX_NAME_BYTES};

/// The keys that classes get, in order.
const CLASS_KEYS: &str = "1234567890!@#$%^&*()";

/// Each class's key, while there are keys. A class that is named by a digit gets that digit if it
/// is free. A key never changes as classes are added.
pub(super) fn class_keys(classes: &[String]) -> Vec<Option<char>> {
    let mut free: Vec<char> = CLASS_KEYS.chars().collect();
    let take = |class: &String| {
        let own = free.iter().position(|key| key.to_string() == *class);
        (!free.is_empty()).then(|| free.remove(own.unwrap_or(0)))
    };
    classes.iter().map(take).collect()
}

/// The answer while it is being typed.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) text: String,
    /// `+` was pressed, so every key types.
    pub(super) is_literal: bool,
    pub(super) wants_help: bool,
    /// It follows a request to go back that could not be met.
    pub(super) was_refused: bool,
}

impl Draft {
    pub(super) fn is_blank(&self) -> bool {
        self.text.is_empty() && !self.is_literal
    }

    /// The reply that the key completes, if it does. Enter alone repeats the `last` answer.
    pub(super) fn press(
        &mut self,
        key: &Key,
        classes: &[String],
        last: Option<&str>,
    ) -> Option<Reply> {
        let is_blank = self.is_blank();
        let keyed = |pressed| class_keys(classes).iter().position(|&key| key == Some(pressed));
        match *key {
            Key::CtrlC | Key::Char('\x04') => return Some(Reply::Quit),
            Key::Escape if is_blank => return Some(Reply::Quit),
            Key::ArrowLeft | Key::Char('<') if is_blank => return Some(Reply::Back),
            Key::ArrowRight | Key::Char('>') if is_blank => return Some(Reply::Skip),
            Key::Char('?') if is_blank => self.wants_help = !self.wants_help,
            Key::Char('+') if is_blank => self.is_literal = true,
            Key::Char(' ') if self.text.is_empty() => {}
            Key::Char(c) if is_blank && let Some(class) = keyed(c) => {
                return Some(Reply::Label(classes[class].clone()));
            }
            Key::Escape | Key::Char('\x15') => *self = Self::default(),
            Key::Backspace => self.is_literal &= self.text.pop().is_some(),
            Key::Tab => self.complete(classes),
            Key::Enter if is_blank => return last.map(|class| Reply::Label(class.into())),
            Key::Enter => return self.reply(classes),
            Key::Char(c) if !c.is_control() && self.text.len() + c.len_utf8() <= MAX_NAME_BYTES => {
                self.text.push(c);
            }
            _ => {}
        }
        None
    }

    /// What Enter would do.
    pub(super) fn reply(&self, classes: &[String]) -> Option<Reply> {
        match self.text.trim() {
            "" => None,
            _ if self.is_literal || self.is_known(classes) => {
                Some(Reply::Label(self.text.trim().into()))
            }
            "q" | "quit" => Some(Reply::Quit),
            "skip" => Some(Reply::Skip),
            "back" | "undo" => Some(Reply::Back),
            name => Some(Reply::Label(name.into())),
        }
    }

    pub(super) fn is_known(&self, classes: &[String]) -> bool {
        self.completions(classes)
            .any(|class| class.chars().count() == self.text.trim().chars().count())
    }

    /// The classes that start with what has been typed.
    pub(super) fn completions<'a>(
        &self,
        classes: &'a [String],
    ) -> impl Iterator<Item = &'a String> {
        let typed = self.text.trim().to_lowercase();
        classes.iter().filter(move |class| class.to_lowercase().starts_with(&typed))
    }

    /// Types as far as the completions agree.
    fn complete(&mut self, classes: &[String]) {
        let common = self.completions(classes).cloned().reduce(|one, other| {
            one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
        });
        if let Some(common) = common.filter(|common| common.len() >= self.text.len()) {
            self.text = common;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(keys: &str, classes: &[&str]) -> Option<Reply> {
        let classes: Vec<String> = classes.iter().map(|&class| class.into()).collect();
        let mut draft = Draft::default();
        let key = |c| match c {
            '\n' => Key::Enter,
            '\t' => Key::Tab,
            '\x1b' => Key::Escape,
            '\x08' => Key::Backspace,
            c => Key::Char(c),
        };
        keys.chars().find_map(|c| draft.press(&key(c), &classes, None))
    }

    fn label(name: &str) -> Option<Reply> {
        Some(Reply::Label(name.into()))
    }

    #[test]
    fn a_key_picks_a_class_and_a_digit_keeps_its_own_key() {
        assert_eq!(reply("2", &["walk", "sit"]), label("sit"));
        assert_eq!(reply("0", &["7", "0"]), label("0"));
        assert_eq!(reply("12\n", &["7", "0"]), label("12"));
        assert_eq!(reply("+12\n", &["walk"]), label("12"));
    }

    #[test]
    fn letters_type_and_tab_completes() {
        assert_eq!(reply("squat 2\n", &["walk", "sit"]), label("squat 2"));
        assert_eq!(reply("W\tu\t\n", &["walk up", "walk down"]), label("walk up"));
        assert_eq!(reply("x\x1bsit\n", &[]), label("sit"));
    }

    #[test]
    fn stray_keys_answer_nothing() {
        assert_eq!(reply("\n \nab\x08\x08\x08\x08\n", &["walk"]), None);
    }

    #[test]
    fn a_word_is_a_command_unless_it_is_a_class() {
        assert_eq!(reply("q\n", &[]), Some(Reply::Quit));
        assert_eq!(reply("back\n", &["back", "front"]), label("back"));
        assert_eq!(reply("+skip\n", &[]), label("skip"));
    }
}
