//! Reserving and releasing, all or nothing.

use super::{Railway, RailwayError};
use crate::id::*;

#[derive(Default)]
struct Targets {
    blocks: Vec<BlockId>,
    accessories: Vec<AccessoryId>,
}

impl Railway {
    /// Books blocks, accessories and routes for the train if all are to be had, and says whether.
    pub fn reserve(&mut self, targets: &[Object], train: TrainId) -> Result<bool, RailwayError> {
        let targets = self.targets(targets, train)?;
        let is_open = |holder: Option<TrainId>| holder.is_none_or(|holder| holder == train);
        let mut blocks = targets.blocks.iter().map(|&block| &self.blocks[block]);
        let is_granted =
            blocks.all(|block| {
                is_open(block.reserved_by()) && (!block.is_occupied() || block.train == Some(train))
            }) && targets.accessories.iter().all(|&id| is_open(self.accessories[id].reserved_by()));
        Ok(self.book_if(is_granted, targets, Some(train)))
    }

    /// Drops the bookings if every target is reserved for the train, and says whether.
    pub fn release(&mut self, targets: &[Object], train: TrainId) -> Result<bool, RailwayError> {
        let targets = self.targets(targets, train)?;
        let blocks = targets.blocks.iter().map(|&id| self.blocks[id].reserved_by());
        let accessories = targets.accessories.iter().map(|&id| self.accessories[id].reserved_by());
        let is_granted = blocks.chain(accessories).all(|holder| holder == Some(train));
        Ok(self.book_if(is_granted, targets, None))
    }

    fn book_if(&mut self, is_granted: bool, targets: Targets, train: Option<TrainId>) -> bool {
        if is_granted {
            targets.blocks.into_iter().for_each(|id| self.edit_block(id).booked_by = train);
            targets
                .accessories
                .into_iter()
                .for_each(|id| self.edit_accessory(id).booked_by = train);
        }
        self.settle();
        is_granted
    }

    /// A route stands for its blocks and for the accessories that its links set.
    fn targets(&self, objects: &[Object], train: TrainId) -> Result<Targets, RailwayError> {
        self.placed_block(train)?;
        let mut targets = Targets::default();
        for &object in objects {
            match object.domain {
                Domain::Block => targets.blocks.push(BlockId(object.index)),
                Domain::Accessory => targets.accessories.push(AccessoryId(object.index)),
                Domain::Route => {
                    let route = &self.layout.routes[RouteId(object.index)];
                    let links = route.links.iter().map(|&link| &self.layout.links[link]);
                    targets.blocks.extend(&route.blocks);
                    targets.accessories.extend(links.flat_map(|link| link.accessories()));
                }
                _ => return Err(RailwayError::NotReservable(self.layout.name(object).to_owned())),
            }
        }
        Ok(targets)
    }
}
