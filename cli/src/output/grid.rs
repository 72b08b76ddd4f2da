//! A table with any number of columns. Those that find no room go on in a band below.

use super::{HEADING, NAME, PLAIN, Page, printable};

const GAP: usize = 2;
/// A grid is read by people, so it has a limit in a pipe too.
const WIDTH_IN_A_PIPE: usize = 120;

pub struct Grid {
    /// The title of the first column, and then that of each row.
    pub labels: Vec<String>,
    /// Each with its title first, and then a cell for each row. An empty cell shows as a dot.
    pub columns: Vec<Vec<String>>,
}

fn width_of(cells: &[String]) -> usize {
    cells.iter().map(|cell| printable(cell).chars().count()).max().unwrap_or(0)
}

impl Page {
    pub fn grid(&mut self, Grid { labels, columns }: &Grid) {
        let room = self.width.unwrap_or(WIDTH_IN_A_PIPE).saturating_sub(GAP + width_of(labels));
        let mut rest = &columns[..];
        while !rest.is_empty() {
            let ends = rest.iter().scan(0, |end, column| {
                *end += GAP + width_of(column);
                Some(*end)
            });
            let band;
            (band, rest) = rest.split_at(ends.take_while(|end| *end <= room).count().max(1));
            self.band(labels, band);
            if !rest.is_empty() {
                self.gap();
            }
        }
    }

    /// Leaves out the rows that have nothing in these columns.
    fn band(&mut self, labels: &[String], band: &[Vec<String>]) {
        let columns: Vec<_> = std::iter::once(labels).chain(band.iter().map(Vec::as_slice)).collect();
        let widths: Vec<_> = columns.iter().map(|column| width_of(column)).collect();
        for row in (0..labels.len()).filter(|&row| band.iter().any(|column| !column[row].is_empty())) {
            let mut spaces = GAP;
            for (at, column) in columns.iter().enumerate() {
                let (style, text) = match column[row].as_str() {
                    title if row == 0 => (HEADING, title),
                    label if at == 0 => (PLAIN, label),
                    "" => (PLAIN, "."),
                    name => (NAME, name),
                };
                self.push_after(spaces, style, text);
                spaces = GAP + widths[at].saturating_sub(printable(text).chars().count());
            }
            self.text.push('\n');
        }
    }
}
