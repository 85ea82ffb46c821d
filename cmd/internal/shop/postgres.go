package shop

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const statementTimeout = 2 * time.Second

const schema = `
CREATE TABLE IF NOT EXISTS shop_products (sku text PRIMARY KEY, name text NOT NULL, price integer NOT NULL);
CREATE TABLE IF NOT EXISTS shop_orders (
	id text PRIMARY KEY, sku text NOT NULL REFERENCES shop_products, quantity integer NOT NULL, total integer NOT NULL,
	status text NOT NULL, charge_id text NOT NULL, created_at timestamptz NOT NULL)`

type postgres struct{ pool *pgxpool.Pool }

// InPostgres returns a store in the database at a URL. It makes its two tables if they are not there.
func InPostgres(ctx context.Context, url string) (Store, error) {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return stock(ctx, tx) }); err != nil {
		pool.Close()
		return nil, err
	}
	return postgres{pool}, nil
}

func stock(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, schema); err != nil {
		return err
	}
	var batch pgx.Batch
	for _, p := range products {
		batch.Queue(`INSERT INTO shop_products VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, p.SKU, p.Name, p.Price)
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// query returns a statement's rows, and errNotFound if it has none.
func query[Row any](ctx context.Context, p postgres, scan pgx.RowToFunc[Row], sql string, args ...any) ([]Row, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := p.pool.Query(ctx, sql, args...) // CollectRows returns its error
	found, err := pgx.CollectRows(rows, scan)
	if err == nil && len(found) == 0 {
		return nil, errNotFound
	}
	return found, err
}

func first[Row any](rows []Row, err error) (row Row, _ error) {
	if err != nil {
		return row, err
	}
	return rows[0], nil
}

func (p postgres) products(ctx context.Context) ([]product, error) {
	return query(ctx, p, pgx.RowToStructByPos[product], `SELECT sku, name, price FROM shop_products ORDER BY price`)
}

func (p postgres) price(ctx context.Context, sku string) (int, error) {
	return first(query(ctx, p, pgx.RowTo[int], `SELECT price FROM shop_products WHERE sku = $1`, sku))
}

func (p postgres) addOrder(ctx context.Context, o order) error {
	_, err := query(ctx, p, pgx.RowTo[string], `INSERT INTO shop_orders VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`,
		o.ID, o.SKU, o.Quantity, o.Total, o.Status, o.Charge, o.CreatedAt)
	return err
}

func (p postgres) order(ctx context.Context, id string) (order, error) {
	o, err := first(query(ctx, p, pgx.RowToStructByPos[order], `SELECT * FROM shop_orders WHERE id = $1`, id))
	o.CreatedAt = o.CreatedAt.UTC()
	return o, err
}

// lostARace reports whether the database asks for a statement to be sent again.
func lostARace(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (failure.Code == "40001" || failure.Code == "40P01")
}
