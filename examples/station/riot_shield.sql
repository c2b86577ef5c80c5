-- A new kind of item, with no recompile: sqlite3 station.db < riot_shield.sql
BEGIN;
INSERT INTO entity (slug, template) VALUES ('riot-shield', 1);
INSERT INTO Armour (entity, rating, shared) SELECT id, 35, 1 FROM entity WHERE slug = 'riot-shield';
INSERT INTO Weapon (entity, damage, range, shared) SELECT id, 3, 1, 1 FROM entity WHERE slug = 'riot-shield';
INSERT INTO Wear (entity, percent) SELECT id, 0 FROM entity WHERE slug = 'riot-shield';
COMMIT;
