-- What a team would otherwise build: a balance for each seat, its bets, and a double-entry journal.
CREATE TABLE seat (id int PRIMARY KEY, credit bigint NOT NULL CHECK (credit >= 0));
CREATE TABLE bet (id bigserial PRIMARY KEY, seat int NOT NULL, spot int NOT NULL, stake bigint NOT NULL);
CREATE TABLE journal (id bigserial PRIMARY KEY, bet bigint NOT NULL, account int NOT NULL, amount bigint NOT NULL);
INSERT INTO seat SELECT id, 100000000 FROM generate_series(1, 500) AS id;
