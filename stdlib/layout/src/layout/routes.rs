//! Finding routes. The track never changes, so each question is worked out once.

use ahash::AHashMap;
use pathfinding::directed::dijkstra::dijkstra_partial;

use super::{Label, Layout, Route};
use crate::{BlockId, Direction, Domain, LinkId, RouteId, TrainId};

#[derive(Clone, Default)]
pub(super) struct FoundRoutes {
    shortest: AHashMap<Question, Option<RouteId>>,
    saved: AHashMap<(RouteId, String), RouteId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question {
    from: BlockId,
    to: BlockId,
    facing: Direction,
    train_length: u32,
}

impl Layout {
    /// The shortest route between two different blocks, over blocks that the train fits.
    /// Ties go to the way it is `facing`, then to the blocks that come first in file order.
    pub(crate) fn find_route(
        &mut self,
        train: TrainId,
        facing: Direction,
        from: BlockId,
        to: BlockId,
    ) -> Option<RouteId> {
        let question = Question { from, to, facing, train_length: self.trains[train].length };
        if let Some(&answer) = self.found_routes.shortest.get(&question) {
            return answer;
        }
        let ways = [facing, facing.opposite()].map(|way| self.shortest(train, way, from, to));
        let answer = ways.into_iter().flatten().min_by_key(|route| route.length).map(|route| {
            let name = format!("{} -> {}", self.name(from), self.name(to));
            self.add_route(Label::new(name), route)
        });
        self.found_routes.shortest.insert(question, answer);
        answer
    }

    /// Lists a copy of `route` under `name`. A route that had the name keeps its id and blocks.
    pub(crate) fn save_route(&mut self, route: RouteId, name: &str) -> RouteId {
        let key = (route, name.to_owned());
        let saved = self.found_routes.saved.get(&key).copied().unwrap_or_else(|| {
            let names = self.names(Domain::Route);
            let replaced = names.named(name).map(|index| names.label(index).clone());
            self.add_route(replaced.unwrap_or_else(|| Label::new(name)), self.routes[route].clone())
        });
        self.found_routes.saved.insert(key, saved);
        self.names_mut(Domain::Route).publish(saved.0);
        saved
    }

    fn add_route(&mut self, label: Label, route: Route) -> RouteId {
        self.names_mut(Domain::Route).add(label);
        self.routes.push(route)
    }

    fn shortest(
        &self,
        train: TrainId,
        way: Direction,
        from: BlockId,
        to: BlockId,
    ) -> Option<Route> {
        let length = |block| u64::from(self.blocks[block].length);
        // Searching backwards gives each block's distance to the goal. The walk forwards can
        // then take the first block in file order wherever two ways are equally long.
        let before = |&block: &BlockId| {
            let links = self.blocks[block].links_at(way.opposite()).iter();
            links
                .map(|&link| &self.links[link])
                .filter(move |link| link.allows(way) && self.fits(train, block))
                .map(move |link| (link.beyond(way.opposite()), length(block)))
        };
        let (reached, found) = dijkstra_partial(&to, before, |&block| block == from);
        found?;
        let left = |block| if block == to { Some(0) } else { Some(reached.get(&block)?.1) };
        let mut blocks = vec![from];
        while let Some(&here) = blocks.last().filter(|&&here| here != to) {
            let next = self.exits(here, way).map(|link| self.links[link].beyond(way));
            let is_best = |next| left(next).map(|rest| rest + length(next)) == left(here);
            blocks.push(next.filter(|&next| self.fits(train, next) && is_best(next)).min()?);
        }
        self.route_over(&blocks, way).ok()
    }

    /// The route over `blocks`, or else the place of the first block with no link to its next.
    pub(crate) fn route_over(&self, blocks: &[BlockId], way: Direction) -> Result<Route, usize> {
        let link = |(place, pair): (usize, &[BlockId])| {
            let mut exits = self.exits(pair[0], way);
            exits.find(|&link| self.links[link].beyond(way) == pair[1]).ok_or(place)
        };
        let links: Vec<LinkId> =
            blocks.windows(2).enumerate().map(link).collect::<Result<_, _>>()?;
        let length = blocks[1..].iter().map(|&block| u64::from(self.blocks[block].length)).sum();
        Ok(Route { blocks: blocks.to_vec(), links, direction: way, length })
    }
}
