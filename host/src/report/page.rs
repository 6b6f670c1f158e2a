//! A page, built block by block.

use std::{fmt::Display, io::Write, path::Path};

use minijinja::{Environment, Value, context, value::Serde};
use serde::Serialize;

use super::{Bars, Plot, Table};
use crate::{Error, Result, file::AtomicFile};

/// One report. Blocks appear in the order in which they are added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    title: String,
    headline: String,
    figures: Vec<(String, String)>,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Block {
    Section(String),
    Text(String),
    Warning(String),
    Code(String),
    Table(Table),
    Bars(Bars),
    /// Made only by this module's own drawing, which escapes its text.
    Image {
        title: String,
        svg: String,
        wide: bool,
    },
    #[serde(skip)]
    Plot(Plot),
}

impl Page {
    /// A page about `title`, which leads with its outcome in one sentence.
    pub(crate) fn new(title: impl Display, headline: impl Display) -> Self {
        let (title, headline) = (title.to_string(), headline.to_string());
        Self { title, headline, figures: Vec::new(), blocks: Vec::new() }
    }

    /// Adds a key figure to the row below the headline.
    pub(crate) fn figure(mut self, value: impl Display, caption: impl Display) -> Self {
        self.figures.push((value.to_string(), caption.to_string()));
        self
    }

    /// Starts a section.
    pub(crate) fn section(self, heading: impl Display) -> Self {
        self.with(Block::Section(heading.to_string()))
    }

    /// Adds a paragraph.
    pub(crate) fn text(self, paragraph: impl Display) -> Self {
        self.with(Block::Text(paragraph.to_string()))
    }

    /// Adds a paragraph that stands out.
    pub(crate) fn warning(self, paragraph: impl Display) -> Self {
        self.with(Block::Warning(paragraph.to_string()))
    }

    /// Adds a command or a file's content, with its line breaks.
    pub(crate) fn code(self, text: impl Display) -> Self {
        self.with(Block::Code(text.to_string()))
    }

    /// Adds a table.
    pub(crate) fn table(self, table: Table) -> Self {
        self.with(Block::Table(table))
    }

    /// Adds a bar chart.
    pub(crate) fn bars(self, bars: Bars) -> Self {
        self.with(Block::Bars(bars))
    }

    /// Adds a plot. Two in a row stand side by side, unless one is wide.
    pub(crate) fn plot(self, plot: Plot) -> Self {
        self.with(Block::Plot(plot))
    }

    /// Adds a wide chart that was drawn on a canvas.
    pub(super) fn image(self, title: &str, svg: String) -> Self {
        self.with(Block::Image { title: title.to_owned(), svg, wide: true })
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    /// The whole page as HTML.
    pub fn html(&self) -> Result<String> {
        let drawn = |block: &Block| match block {
            Block::Plot(plot) => {
                Ok(Block::Image { title: plot.title.clone(), svg: plot.svg()?, wide: plot.wide })
            }
            other => Ok(other.clone()),
        };
        let blocks = self.blocks.iter().map(drawn).collect::<Result<Vec<_>>>()?;
        let values = context! {
            title => self.title.as_str(),
            headline => self.headline.as_str(),
            figures => Value::from(Serde(&self.figures)),
            blocks => Value::from(Serde(&blocks)),
            style => include_str!("page.css"),
            version => env!("CARGO_PKG_VERSION"),
        };
        // The name's ending is what turns escaping on.
        Environment::new()
            .render_named_str("page.html", include_str!("page.html"), values)
            .map_err(Error::input)
    }

    /// Writes the page to `path`. If that fails, a file already there is left as it was.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.save_to(AtomicFile::create(path)?)
    }

    /// Writes the page to a file that was started before the work, to learn early of a bad path.
    #[doc(hidden)]
    pub fn save_to(&self, mut file: AtomicFile) -> Result<()> {
        file.write_all(self.html()?.as_bytes()).map_err(Error::io(file.name()))?;
        file.commit()
    }
}
