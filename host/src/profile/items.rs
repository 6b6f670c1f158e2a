//! Takes the items of a profile's long arrays out of its text, to be parsed one at a time.
//!
//! A TOML document takes up to a kilobyte of memory for each token. Only warm points and kernels'
//! coefficients make a profile long, and what is left without them has a small limit.

use std::{collections::HashMap, ops::Range};

use toml_parser::{
    Source,
    lexer::{Token, TokenKind},
};

const LONG_ARRAYS: [&str; 3] = ["points", "rows", "weights"];
/// 16 MiB hold fewer warm points, and 64 kernels of 8 terms have 131,072 weights.
const MOST_ITEMS: usize = 1 << 20;
/// A row of 256 numbers, or a point with its class, takes under 8 KiB.
const MOST_ITEM_BYTES: usize = 64 << 10;
/// The rest of a profile with the most features, classes and kernels has about half as many.
const MOST_TOKENS: usize = 100_000;

#[derive(Default)]
pub(super) struct Items {
    /// The text with spaces in place of the items, so that all else is where it was.
    pub(super) rest: String,
    /// By the place of an array's bracket, the places of its first items.
    pub(super) taken: HashMap<usize, Vec<Range<usize>>>,
}

impl Items {
    /// The error is the place at which the text has become too long for a profile.
    pub(super) fn take_from(text: &str) -> Result<Self, usize> {
        let mut items = Self::default();
        let is_blank = |it: &Token| {
            matches!(it.kind(), TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment)
        };
        let mut tokens = Source::new(text).lex().filter(|it| !is_blank(it));
        let (mut before, mut count) = (["", ""], 0);
        for _ in 0..MOST_TOKENS {
            let Some(token) = tokens.next() else { break };
            let span = token.span().start()..token.span().end();
            if &text[span.clone()] == "[" && before[1] == "=" && LONG_ARRAYS.contains(&before[0]) {
                items.rest.push_str(&text[items.rest.len()..span.end]);
                while count < MOST_ITEMS
                    && let Some((item, end)) = item(&mut tokens)
                {
                    items.rest.extend(std::iter::repeat_n(' ', end - items.rest.len()));
                    items.taken.entry(span.start).or_default().push(item);
                    count += 1;
                }
            }
            before = [before[1], &text[span]];
        }
        items.rest.push_str(&text[items.rest.len()..]);
        let excess = Source::new(&items.rest).lex().nth(MOST_TOKENS);
        excess.map_or(Ok(items), |token| Err(token.span().start()))
    }
}

/// The place of an array's next item, and the end of the comma after it. `None` without that comma.
fn item(tokens: &mut impl Iterator<Item = Token>) -> Option<(Range<usize>, usize)> {
    let (mut depth, mut item) = (0_usize, None::<Range<usize>>);
    for token in tokens {
        match token.kind() {
            TokenKind::Comma if depth == 0 => return Some((item?, token.span().end())),
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.checked_sub(1)?;
            }
            _ => {}
        }
        let span = item.get_or_insert(token.span().start()..0);
        span.end = token.span().end();
        if span.len() > MOST_ITEM_BYTES {
            break;
        }
    }
    None
}
