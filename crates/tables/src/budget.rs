//! A limit on copies. `umasks=`, `table=` and their like would otherwise let a short file fill the memory.

use std::cell::Cell;

use crate::memory;
use crate::source::{Event, NameList, Table};

const MOST_BYTES: usize = 128 << 20;
/// After each so many bytes, there must be memory for the next.
const STEP: usize = 1 << 20;

/// The bytes that have been copied so far, roughly.
#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn spend(&self, bytes: usize) -> Result<(), String> {
        let before = self.0.replace(self.0.get().saturating_add(bytes));
        if self.0.get() > MOST_BYTES {
            return Err(format!("rows that are used again and again would take over {} MiB", MOST_BYTES >> 20));
        }
        if before / STEP != self.0.get() / STEP {
            // A vector of rows may double, and a row's small strings take more than they hold.
            memory::ensure(2 * self.0.get() + 4 * STEP).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    pub fn spend_on_event(&self, event: &Event) -> Result<(), String> {
        self.spend_on_row(event, &event.text)?;
        event.umasks.iter().try_for_each(|umask| self.spend_on_row(umask, &umask.text))
    }

    pub fn spend_on_table(&self, table: &Table) -> Result<(), String> {
        table.events.iter().try_for_each(|event| self.spend_on_event(event))
    }

    pub fn spend_on_list(&self, list: &NameList) -> Result<(), String> {
        list.rows.iter().try_for_each(|row| self.spend_on_row(row, &row.text))
    }

    fn spend_on_row<Row>(&self, _: &Row, text: &Option<String>) -> Result<(), String> {
        self.spend(size_of::<Row>() + text.as_ref().map_or(0, String::len))
    }
}
