//! The names of one domain's objects.

use ahash::AHashMap;
use railyard_source::Span;

use crate::Scalar;

/// What every object may have, whatever its domain.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub name: String,
    pub guid: Option<String>,
    /// The script class that gives the object its behaviour.
    pub class: Option<String>,
    /// Settings for that class, in file order.
    pub properties: Vec<(String, Scalar)>,
    /// Where the layout file gives the name.
    pub span: Option<Span>,
}

impl Label {
    pub(crate) fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Names {
    labels: Vec<Label>,
    /// The objects that can be found. The two maps give places in this list.
    listed: Vec<u32>,
    by_name: AHashMap<String, usize>,
    by_guid: AHashMap<String, usize>,
}

impl Names {
    /// Adds an object that no name finds.
    pub fn add(&mut self, label: Label) -> u32 {
        self.labels.push(label);
        self.len() - 1
    }

    pub fn list(&mut self, label: Label) {
        let index = self.add(label);
        self.publish(index);
    }

    /// Lists the object: in place of the one that has its name, or else last.
    pub fn publish(&mut self, index: u32) {
        let label = &self.labels[index as usize];
        let place = *self.by_name.entry(label.name.clone()).or_insert(self.listed.len());
        match self.listed.get_mut(place) {
            Some(listed) => *listed = index,
            None => self.listed.push(index),
        }
        if let Some(guid) = &label.guid {
            self.by_guid.insert(guid.to_lowercase(), place);
        }
    }

    pub fn find(&self, selector: &str) -> Option<u32> {
        self.named(selector).or_else(|| self.with_guid(selector))
    }

    pub fn named(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).map(|&place| self.listed[place])
    }

    pub fn with_guid(&self, guid: &str) -> Option<u32> {
        self.by_guid.get(&guid.to_lowercase()).map(|&place| self.listed[place])
    }

    pub fn label(&self, index: u32) -> &Label {
        &self.labels[index as usize]
    }

    pub fn listed(&self) -> &[u32] {
        &self.listed
    }

    pub fn len(&self) -> u32 {
        self.labels.len() as u32
    }
}
