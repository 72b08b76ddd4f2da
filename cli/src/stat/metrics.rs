//! `pfm stat -M`: the chosen metrics, as a tree.

use std::collections::{HashMap, HashSet};

use libpfm::metrics::{Definition, Metrics};
use libpfm_count::Request;

use crate::metrics::sources::{Selection, not_found};
use crate::{Result, output};

/// One metric.
pub struct Chosen<'a> {
    pub definition: &'a Definition,
    /// How many of the others are above it.
    pub depth: usize,
    /// How many events it needs.
    pub events: usize,
    /// Whether it can be worked out here.
    pub resolves: bool,
}

impl<'a> Chosen<'a> {
    /// Adds them to the request, parents before their children. Fails if a pattern matches nothing, or if none of the
    /// metrics can be counted.
    pub fn all(metrics: &'a Metrics, patterns: &[String], request: &mut Request) -> Result<Vec<Self>> {
        let Selection { found, unmatched, lacks, .. } = Selection::new(metrics, patterns);
        if let Some(pattern) = unmatched.first() {
            return Err(not_found(metrics, pattern));
        }
        lacks.into_iter().for_each(output::warn);
        let choose = |(definition, depth)| {
            let metric = metrics.resolve(definition);
            request.definition(metrics, definition);
            Self {
                definition,
                depth,
                events: metric.as_ref().map_or(0, |it| it.events().len()),
                resolves: metric.is_ok(),
            }
        };
        let all: Vec<_> = as_tree(found).into_iter().map(choose).collect();
        if let Some(first) = all.first().filter(|_| all.iter().all(|it| !it.resolves)) {
            metrics.resolve(first.definition)?;
        }
        Ok(all)
    }

    /// Whether it is a share of the pipeline's slots: ours, or Linux's or Intel's.
    pub fn is_top_down(&self) -> bool {
        let is_level =
            |group: &String| ["topdown", "tmal"].iter().any(|start| group.to_ascii_lowercase().starts_with(start));
        self.definition.unit().starts_with(['%', 'p']) && self.definition.groups().iter().any(is_level)
    }
}

/// Each definition with its depth, followed by those of the others that are below it.
fn as_tree<'a>(all: Vec<&'a Definition>) -> Vec<(&'a Definition, usize)> {
    let as_parent = |it: &'a Definition| (Some(it.name()), it.source(), it.pmu());
    let parent_of = |it: &'a Definition| (it.parent(), it.source(), it.pmu());
    let parents: HashSet<_> = all.iter().map(|it| as_parent(it)).collect();
    let mut children = HashMap::<_, Vec<_>>::new();
    (0..all.len()).for_each(|at| children.entry(parent_of(all[at])).or_default().push(at));
    // Only metrics that are each other's parents have no root. They come last.
    let roots = (0..all.len()).filter(|&at| !parents.contains(&parent_of(all[at]))).chain(0..all.len());
    let (mut tree, mut is_placed) = (Vec::new(), vec![false; all.len()]);
    for root in roots {
        let mut pending = vec![(root, 0)];
        while let Some((at, depth)) = pending.pop() {
            if !std::mem::replace(&mut is_placed[at], true) {
                let below = children.remove(&as_parent(all[at])).unwrap_or_default();
                pending.extend(below.into_iter().rev().map(|child| (child, depth + 1)));
                tree.push((all[at], depth));
            }
        }
    }
    tree
}
