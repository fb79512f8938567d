-- One wager, as one prepared statement.
\set seat random(1, 500)
WITH debited AS (
    UPDATE seat SET credit = credit - 100 WHERE id = :seat AND credit >= 100 RETURNING id
), placed AS (
    INSERT INTO bet (seat, spot, stake) SELECT id, 8, 100 FROM debited RETURNING id
)
INSERT INTO journal (bet, account, amount)
SELECT id, account, amount FROM placed, (VALUES (1, 100), (2, -100)) AS sides (account, amount);
