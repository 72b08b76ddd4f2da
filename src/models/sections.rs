//! Reads `tables/hosts`. The opening lines of `common.txt` there describe the format.

/// In the order in which the models are listed.
const TEXT: &str = concat!(
    include_str!("../../tables/hosts/common.txt"),
    include_str!("../../tables/hosts/intel_servers.txt"),
    include_str!("../../tables/hosts/intel_clients.txt"),
    include_str!("../../tables/hosts/intel_cores.txt"),
    include_str!("../../tables/hosts/intel_boxes.txt"),
    include_str!("../../tables/hosts/amd.txt"),
    include_str!("../../tables/hosts/arm_cores.txt"),
    include_str!("../../tables/hosts/arm_systems.txt"),
    include_str!("../../tables/hosts/arm_devices.txt"),
    include_str!("../../tables/hosts/riscv.txt"),
    include_str!("../../tables/hosts/ibm.txt"),
    include_str!("../../tables/hosts/others.txt"),
);

/// A row's first word, and the rest.
pub(super) type Row = (&'static str, &'static str);

#[derive(Clone, Debug)]
pub(super) struct Section {
    /// `host` or `device`.
    keyword: &'static str,
    pub name: &'static str,
    pub aliases: &'static str,
    /// With the rows of another section in place of each `like`.
    pub rows: Vec<Row>,
}

pub(super) struct Sections(Vec<Section>);

impl Sections {
    pub fn read() -> Self {
        let mut sections = Self(Vec::new());
        for line in TEXT.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (word, rest) = first_word(line.trim_start());
            match sections.0.split_last_mut().filter(|_| line.starts_with(' ')) {
                None => {
                    let (name, aliases) = first_word(rest);
                    sections.0.push(Section { keyword: word, name, aliases, rows: Vec::new() });
                }
                Some((section, earlier)) => {
                    let is_base = |other: &&Section| (other.keyword, other.name) == (section.keyword, rest);
                    match (word == "like").then(|| earlier.iter().rfind(is_base)).flatten() {
                        Some(base) => section.rows.extend(&base.rows),
                        // Whoever uses the section reports a `like` that is left.
                        None => section.rows.push((word, rest)),
                    }
                }
            }
        }
        sections
    }

    pub fn hosts(&self) -> impl Iterator<Item = &Section> {
        self.0.iter().filter(|section| section.keyword == "host")
    }

    pub fn device(&self, kind: &str) -> Option<&Section> {
        self.0.iter().find(|section| (section.keyword, section.name) == ("device", kind))
    }
}

impl Section {
    /// The rest of the last row that starts with this word.
    pub fn value(&self, word: &str) -> Option<&'static str> {
        self.rows.iter().rfind(|row| row.0 == word).map(|row| row.1)
    }
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
