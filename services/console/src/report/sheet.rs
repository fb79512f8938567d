//! A report as people read it, on a page or in a terminal.

use boxman_proto::v1::{
    self,
    report::{Row, Section, column::Kind},
};

use crate::show::{dollars, group};

pub(crate) struct Sheet<'a>(pub &'a v1::Report);

pub(crate) struct Cell {
    pub text: String,
    pub is_figure: bool,
}

impl Cell {
    pub fn class(&self) -> &'static str {
        match self.text.len() {
            _ if self.is_figure && self.text.starts_with('-') => "figure negative",
            _ if self.is_figure => "figure",
            64 if !self.text.contains(' ') => "hash",
            ..=26 => "short",
            _ => "long",
        }
    }
}

impl Sheet<'_> {
    pub fn is_demo(&self) -> bool {
        self.0.mode() == v1::FloorMode::Demo
    }

    /// What every copy has to say about itself.
    pub fn facts(&self) -> [(&'static str, String); 6] {
        let v1::Report { property, first_day, last_day, made, version, is_closed, .. } = self.0;
        let period = match first_day == last_day {
            true => last_day.clone(),
            false => format!("{first_day} to {last_day}"),
        };
        [
            ("Property", property.clone()),
            ("Mode", if self.is_demo() { "Demo: play money" } else { "Live" }.into()),
            ("Period", period),
            ("Figures", if *is_closed { "Final" } else { "The day is not closed" }.into()),
            ("Made", made.clone()),
            ("Version", format!("Boxman {version}")),
        ]
    }

    pub fn heads(&self, section: &Section) -> Vec<Cell> {
        let heads = section.columns.iter();
        heads.map(|it| Cell { text: it.name.clone(), is_figure: it.kind() != Kind::Text }).collect()
    }

    pub fn cells(&self, section: &Section, row: &Row) -> Vec<Cell> {
        let cells = section.columns.iter().zip(&row.cells).map(|(column, cell)| {
            let text = match column.kind() {
                _ if cell.is_empty() => String::new(),
                Kind::Money => dollars(cell),
                Kind::Count => group(cell),
                Kind::Percent => format!("{}%", group(cell)),
                Kind::Text | Kind::Unspecified => cell.clone(),
            };
            Cell { text, is_figure: column.kind() != Kind::Text }
        });
        cells.collect()
    }

    /// Of these columns, each that a section sums up: by its total, or else by its only row.
    pub fn figures(&self, names: &[&str]) -> Vec<(String, Cell)> {
        let summaries = self.0.sections.iter().filter_map(|section| {
            let Section { total, rows, columns, .. } = section;
            let row = total.as_ref().or(rows.first().filter(|_| rows.len() == 1))?;
            Some(columns.iter().map(|column| column.name.clone()).zip(self.cells(section, row)))
        });
        summaries.flatten().filter(|(name, _)| names.contains(&name.as_str())).collect()
    }
}
